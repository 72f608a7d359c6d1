import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { junitXml } from '../../../src/report/junit.ts';
import { anyResult, read, summaryOf } from '../../report/results.js';
import { folder, listener } from '../../support/harness.js';
import { launchChromium } from './browser.js';
import { night } from './night.js';

const SCHEMA = 'test/slow/report/samples/junit-10.xsd';
const validate = (input) => execFileSync('xmllint', ['--noout', '--schema', SCHEMA, '-'], { input, stdio: 'pipe' });

test("JUnit keeps to Jenkins's schema for any text", () => {
  validate([...junitXml(summaryOf(fc.sample(anyResult, { seed: 8, numRuns: 1000 }), { ms: 12_345_678.9 }))].join(''));
});

// With SCREENSHOT=docs/report.png this also takes the README's picture.
test('every task of a real run opens in the page, with its timeline', async (t) => {
  const { out, results } = await night({ latency: 300, out: `${folder()}/agent-run-results` });
  validate(read(out, 'junit.xml'));
  const verdicts = new Set(results.map(({ verdict }) => verdict));
  assert.deepEqual([...verdicts].sort(), [
    'blocked',
    'error',
    'fixed',
    'needs-human',
    'not-fixed',
    'partial',
    'passed',
    'rejected',
  ]);

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 965 } });
  for (const { name, verdict } of results.toReversed()) {
    await page.goto(`${pathToFileURL(`${out}/report.html`)}#task=${name}`);
    await page.locator('.title h2', { hasText: name }).waitFor();
    assert.equal(await page.locator('.timeline li:last-child b').innerText(), verdict);
  }
  assert.equal(await page.innerText('.row:has-text("api-client") .reason'), 'Denied: npx openapi-generator generate');
  if (!process.env.SCREENSHOT) return;
  // Opened from a disk, the page would name the temporary folder in its commands.
  const { port } = await listener(t, () => read(out, 'report.html'));
  await page.goto(`http://127.0.0.1:${port}/#task=cart`);
  await page.waitForSelector('.timeline');
  await page.screenshot({ path: process.env.SCREENSHOT });
});
