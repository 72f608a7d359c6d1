import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { Redactor } from '../../src/transcript/redactor.ts';
import { secretSpellings } from '../../src/transcript/secrets.ts';

function redactorOf(variables) {
  const redactor = new Redactor();
  redactor.learn(Object.entries(variables).flatMap(([name, value]) => secretSpellings(name, value, 'passed')));
  return redactor;
}

test('everyday values are no secrets', () => {
  const values = ['true', '3000', 'production', 'http://localhost:3000', 'en_US.UTF-8', '1.22.333', ''];
  const { redact } = redactorOf(Object.fromEntries(values.map((value, index) => [`V${index}`, value])));
  assert.equal(redact(values.join(' ')), values.join(' '));
});

test('a secret is hidden in any text and spelling, and comes back only where it was', () => {
  const secret = fc.string({ minLength: 6 }).map((text) => `s3-${text}-x`);
  const property = fc.property(secret, fc.string(), (value, around) => {
    const { redact, unredact } = redactorOf({ V: value });
    const text = `${around}${value}${around}`;
    assert.ok(!redact(text).includes(value));
    assert.equal(unredact(redact(text), text), text);
    assert.equal(unredact(redact(text), around), redact(text));
    for (const spelling of [encodeURIComponent(value), JSON.stringify(value), btoa(value), btoa(text)])
      assert.match(redact(spelling), /\[redacted-\d+\]/);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a password that is a common word is hidden, but a patch may still use the word', () => {
  const redactor = redactorOf({ PGPASSWORD: 'postgres', API: 'k-93be01d7aa' });
  assert.equal(redactor.redact('postgres'), '[redacted-1]');
  assert.deepEqual([redactor.addsSecret('', 'postgres'), redactor.addsSecret('', 'k-93be01d7aa')], [false, true]);
});
