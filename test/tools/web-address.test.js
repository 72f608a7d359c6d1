// Pure checks: nothing here opens a connection.
import assert from 'node:assert/strict';
import test from 'node:test';
import { addressRefusal, bareHost, isListed, parseUrl } from '../../src/tools/web/address.ts';

const refusalOf = (host) => addressRefusal(bareHost(parseUrl(`http://${host}/`)));

test('every address that is not public is refused, however it is spelt', () => {
  for (const [host, range] of Object.entries({
    '127.0.0.1': 'loopback',
    127.1: 'loopback',
    2130706433: 'loopback',
    '0x7f.0.0.1': 'loopback',
    '0177.0.0.1': 'loopback',
    '[::1]': 'loopback',
    '[::ffff:127.0.0.1]': 'loopback',
    '0.0.0.0': 'unspecified',
    '[::]': 'unspecified',
    '10.1.2.3': 'private',
    '172.31.255.255': 'private',
    '192.168.0.1': 'private',
    '169.254.10.20': 'link-local',
    '[::ffff:a9fe:a14]': 'link-local',
    '[fe80::1]': 'link-local',
    '[fd00::1]': 'unique-local',
    '100.64.0.1': 'carrier-grade-nat',
    '224.0.0.1': 'multicast',
  })) {
    assert.equal(refusalOf(host), range, host);
  }
  for (const embedded of ['[::10.0.0.1]', '[64:ff9b::10.0.0.1]', '[2002:a00:1::]'])
    assert.ok(refusalOf(embedded), embedded);
});

test('public addresses pass', () => {
  for (const host of ['93.184.216.34', '172.32.0.1', '[2606:2800:220:1::1]']) assert.equal(refusalOf(host), undefined);
});

test('a listed host matches whole, and with its port if it has one', () => {
  const listed = (url) => isListed(new URL(url), ['Docs.Internal', 'wiki:8080', 'vault:443', '::1']);
  for (const url of ['http://docs.internal:81/', 'http://wiki:8080', 'https://vault', 'http://[::1]'])
    assert.ok(listed(url), url);
  for (const url of ['http://a.docs.internal', 'http://docs.internal.example', 'http://wiki'])
    assert.ok(!listed(url), url);
});

test('only plain http and https URLs are taken', () => {
  for (const url of ['file:///notes.txt', 'ftp://a.example', 'data:text/plain,a', 'a.example', '']) {
    assert.throws(() => parseUrl(url), /not an http or https URL/);
  }
  assert.throws(() => parseUrl('http://user:word@a.example'), /user name/);
});
