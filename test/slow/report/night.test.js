import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import test from 'node:test';
import * as fc from 'fast-check';
import { junitXml } from '../../../src/report/junit.ts';
import { anyResult, read, summaryOf } from '../../report/results.js';
import { BASE_ENV, cli, folder, git, write } from '../../support/harness.js';
import { bisected, inherited } from './branch.js';
import { assertAccessible, click, copy, launch, openPage, serve, showing, texts } from './browser.js';
import { night } from './night.js';

const SCHEMA = 'test/slow/report/samples/junit-10.xsd';
const validate = (input) => execFileSync('xmllint', ['--noout', '--schema', SCHEMA, '-'], { input, stdio: 'pipe' });

test("JUnit keeps to Jenkins's schema for any text", async () => {
  validate(
    [...junitXml(summaryOf(await fc.sample(anyResult, { seed: 8, numRuns: 1000 }), { ms: 12_345_678.9 }), 'out')].join(
      '',
    ),
  );
});

const { dir, out, results } = await night({ latency: 300 });
const browser = await launch('chromium');
test.after(() => browser.close());

/** What each report must say of a task. */
const FACTS = {
  greeting: ['which is a test', 'wording of the old design', 'git apply ci/results/greeting/proposal.patch'],
  retries: ['Nothing shown says whether', 'git apply ci/results/retries/attempt.patch'],
  invoices: ['2 diagnostics', 'width is declared with var', 'did not count: reaches the bank', 'weakens no check'],
  tax: ['The model gave up, saying', 'which nothing has checked'],
  'api-client': ['allow: ["npm view openapi-generator version", "npx openapi-generator generate"]'],
  search: ['With the patch', "'9,10'"],
  slugs: ['The patch mends only a part'],
  branch: ['Failing at the merge base too: adds every item', 'failed (inherited)'],
  nightly: ['Skip the header row'],
};

test('the page, summary.md, `show` and JUnit say the same of each kind of result', async (t) => {
  const [branch, nightly] = [await inherited(), await bisected()];
  const page = await openPage(t, browser, 'about:blank');
  for (const [name, facts] of Object.entries(FACTS)) {
    const from = { branch, nightly }[name]?.out ?? out;
    await page.goto(`${await serve(t, from)}/report.html#task=${name}`);
    const reports = {
      page: (await texts(page, 'article'))[0],
      markdown: read(from, 'summary.md').split(`<summary><code>${name}<`)[1].split('</details>')[0],
      show: (await cli(['show', `${from}/${name}`])).stdout,
      junit: read(from, 'junit.xml').split(`<testsuite name="${name}"`)[1].split('</testsuite>')[0],
    };
    for (const [kind, text] of Object.entries(reports))
      for (const fact of facts) assert.ok(text.includes(fact), `${kind} lacks "${fact}":\n${text}`);
  }
});

test('every task opens with its timeline, and passes an accessibility check in both themes', async (t) => {
  validate(read(out, 'junit.xml'));
  assert.equal(new Set(results.map(({ verdict }) => verdict)).size, 9);
  const page = await openPage(t, browser, `${await serve(t, out)}/report.html`);
  for (const [index, { name, verdict }] of results.entries()) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: index % 2 ? 'dark' : 'light' }]);
    await click(page, '.row b', name);
    await showing(page, '.title h2', name);
    await showing(page, '.timeline li:last-child b', verdict);
    const paper = await page.evaluate('getComputedStyle(document.body).backgroundColor');
    assert.equal(paper, index % 2 ? 'rgb(21, 23, 27)' : 'rgb(255, 255, 255)');
    assert.equal((await texts(page, '.checks [aria-label=Partly]')).length, Number(verdict === 'partial'));
    await assertAccessible(page);
  }
});

// With SCREENSHOT=docs/report.png this also takes the README's picture.
test('what is copied from the page works', async (t) => {
  const address = `${await serve(t, out)}/report.html`;
  const open = (name) => openPage(t, browser, `${address}#task=${name}`, { width: 1280, height: 965 });
  for (const name of ['cart', 'greeting', 'retries']) {
    const page = await open(name);
    if (name === 'cart' && process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    execSync(`${await copy(page)} && cd ${name} && node --test`, { cwd: dir, env: BASE_ENV });
  }
  assert.equal(git(dir, 'diff', '--name-only').trim().split('\n').length, 3);

  const cwd = write(folder(), { 'task.yaml': `test: npm test\n${await copy(await open('api-client'))}\n` });
  for (const { subject } of results.find(({ name }) => name === 'api-client').denials) {
    const { stdout } = await cli(['explain', '--task', 'task.yaml', '--json', '--', subject], { cwd });
    assert.equal(JSON.parse(stdout).stage, 'allow-rule');
  }
});
