// report.html in real Chromium and Firefox.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { writeReports } from '../../../src/report/write-reports.ts';
import { missingResult } from '../../../src/transcript/result.ts';
import { DENIAL, DIFF, fixed, folder, result, resultsFolder, saying, summaryOf } from '../../report/results.js';
import { project, read, WORKING } from '../../support/harness.js';
import { assertAccessible, BROWSER_NAMES, click, copy, launch, openPage, serve, showing, texts } from './browser.js';

const PHONE = { width: 360, height: 600 };
const SECOND = { ...DENIAL, subject: 'npm view x', allowWith: 'permissions: { allow: ["npm view x"] }' };
const STILL_RED = { name: 'ranks', message: 'the old words', messageAfter: 'the new words' };

const morning = await resultsFolder(
  [
    result('calm'),
    fixed('sum'),
    fixed('my café & co', { denials: [DENIAL], changedFiles: ['src/menu.js'] }),
    result('gen', 'blocked', { denials: [DENIAL, SECOND] }),
    fixed('cheat', { verdict: 'rejected', failures: [{ ...STILL_RED, before: 'failed', after: 'failed' }] }),
    missingResult('lost', 'no results came from shard 2 of 2.'),
  ],
  { run: { replay: 'a scripted recording' } },
);

const onTask = (page, name) => showing(page, '.title h2', name);
const hashOf = (page) => page.evaluate('location.hash');
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

for (const name of BROWSER_NAMES) describe(name, () => pageTests(name));

function pageTests(browserName) {
  let browser;
  before(async () => (browser = await launch(browserName)));
  after(() => browser.close());
  const open = (t, dir, hash = '', viewport) =>
    openPage(t, browser, `${pathToFileURL(`${dir}/report.html`)}${hash}`, viewport);

  test('the top has the totals, and the tasks are in the order of what to do', async (t) => {
    const page = await open(t, morning);
    assert.deepEqual(await texts(page, '.masthead dd'), ['5 of 6', '3', '$0.75', '5.0 s']);
    assert.deepEqual(await texts(page, 'nav h2'), ['Needs you1', 'Ready to merge2', 'Rejected1', 'Errors1', 'Green1']);
    await showing(page, '.masthead', 'This is a replay');
    await onTask(page, 'gen');
  });

  test('a fix leads with its evidence, and a rejected patch comes with no command', async (t) => {
    const page = await open(t, morning, '#task=sum');
    await showing(page, '.timeline');
    const titles = await page.$$eval('h3', (all) => all.map((title) => title.firstChild.textContent));
    assert.deepEqual(titles, ['Patch', 'Tests', 'Cost', 'Verification', 'Next', 'Timeline']);
    assert.deepEqual(await texts(page, '.line mark'), ['1', '0']);
    for (const title of ['Request 2', 'The whole request', 'System']) await click(page, 'summary', title);
    await showing(page, 'pre', 'You mend code.');
    await showing(page, 'pre', 'The first message.');

    await click(page, '.row', 'cheat');
    await click(page, 'summary', 'ranks');
    const both = ['With the patch', 'the new words', 'Without the patch', 'the old words'];
    assert.deepEqual(await texts(page, '.failure > :not(summary)'), both);
    assert.deepEqual(await texts(page, '.copyable'), []);
  });

  test('the command works when the page is served, and from a disk at an address with a bare %', async (t) => {
    const dir = project();
    const out = await resultsFolder([fixed("it's:sum")], { dir: `${dir}/ci/100% + more` });
    const served = await openPage(t, browser, `${await serve(t, out)}/report.html`);
    const link = await served.$eval('h3 a', ({ href }) => href);
    assert.equal(await (await fetch(link)).text(), DIFF);
    const opened = async () => {
      const page = await openPage(t, browser, `file://${out}/report.html`);
      return (await texts(page, '.copyable code'))[0];
    };
    for (const command of [await copy(served), await opened()]) {
      execSync(`git checkout -q . && ${command}`, { cwd: dir });
      assert.equal(read(dir, 'src/sum.js'), WORKING);
    }
  });

  test('a search shows its match, and the address and Back keep to what is open', async (t) => {
    const page = await open(t, morning, '#task=sum');
    await press(page, '/');
    await page.keyboard.type('NEW words');
    assert.deepEqual(await texts(page, '.row > :is(b, .reason)'), ['cheat', 'the new words']);
    await showing(page, '.failure[open] pre', 'the new words');
    assert.ok((await page.evaluate("[...CSS.highlights.get('match')].map(String)")).includes('new'));
    assert.equal(await hashOf(page), '#search=NEW+words');
    await page.keyboard.type(' nowhere');
    await showing(page, 'nav', 'No task matches');

    await page.evaluate("location.hash = ''");
    await onTask(page, 'gen');
    await click(page, '.row', 'calm');
    await onTask(page, 'calm');
    await page.select('select', 'fixed');
    assert.deepEqual(await texts(page, '.row b, .title h2'), ['sum', 'my café & co', 'sum']);
    await page.evaluate('history.back()');
    await onTask(page, 'gen');
    assert.equal((await texts(page, '.row')).length, 6);
  });

  test('`d` shows all denials with one rule a task, or says that there are none', async (t) => {
    const page = await open(t, morning, '#task=gen');
    await press(page, 'd');
    await onTask(page, 'Denied calls');
    assert.deepEqual(await texts(page, '.copyable code'), [
      'permissions: { allow: ["npx codegen", "npm view x"] }',
      DENIAL.allowWith,
    ]);
    await assertAccessible(page);
    await click(page, '.row', 'my café');
    await showing(page, '.timeline .denial');
    assert.deepEqual(await texts(page, '.timeline li b'), ['Denied']);

    const single = await open(t, await resultsFolder([fixed('sum')]));
    await press(single, 'd');
    await showing(single, 'main', 'No call was denied.');
    await press(single, 'd');
    await onTask(single, 'sum');
  });

  test('the keyboard moves through the tasks and scrolls them', async (t) => {
    const page = await open(t, morning, '', { width: 1280, height: 520 });
    await press(page, 'j', 'j', 'j', 'k', 'Escape', 'ArrowUp', 'ArrowDown', 'Enter');
    await onTask(page, 'my café');
    assert.equal(await page.evaluate('document.activeElement.tagName'), 'MAIN');
    for (const keys of [['k'], ['Escape', 'ArrowDown']]) {
      await press(page, ...keys);
      await showing(page, '.timeline');
      await press(page, 'PageDown');
      await page.waitForFunction("document.querySelector('main').scrollTop > 100", { polling: 50 });
    }
  });

  test('an address leads to its step, and to no other task', async (t) => {
    const page = await open(t, morning, '#task=nope&step=5');
    await onTask(page, 'No such task');
    assert.deepEqual(await texts(page, '.linked, [aria-current]'), []);
    await click(page, '.row', 'my café');
    await click(page, '.timeline .denial .time');
    const linked = await open(t, morning, await hashOf(page));
    await showing(linked, '.linked pre', DENIAL.reason);
    await onTask(linked, 'my café');
  });

  test('text from the run stays text, with what is invisible spelt out', async (t) => {
    const text = '</script><!--<script><img src=x onerror=alert(1)>\x1b[2K\u202e合计';
    const tasks = [saying(text, 'fixed', '<img src=x onerror=alert(1)>')];
    const dir = await resultsFolder(tasks, { text, diff: `${DIFF}+${text}\n`, run: { repository: text } });
    const page = await open(t, dir);
    await showing(page, '.timeline');
    const unfold = (all) => all.map((details) => (details.open = true)).length;
    while (await page.$$eval('details:not([open])', unfold)) await page.evaluate('new Promise((go) => setTimeout(go))');

    const shown = await page.evaluate('document.body.innerText');
    assert.equal(await page.$('img'), null);
    assert.doesNotMatch(shown, /[\x1b\u202e]/);
    assert.ok(shown.split('<img src=x onerror=alert(1)>\\x1b[2K\\u{202e}合计').length > 15);
  });

  test("the policy lets no script run but the page's own", async () => {
    const added = '<script>document.title = "ran"</script>';
    const dir = folder({ 'report.html': read(morning, 'report.html') + added });
    const page = await browser.newPage();
    await page.goto(`${pathToFileURL(`${dir}/report.html`)}`);
    assert.match(await page.title(), /^agent-run/);
    await page.close();
  });

  test('a small screen shows the list or the top of a task, and is never too narrow for either', async (t) => {
    const calm = Array.from({ length: 30 }, (_, index) => result(`calm-${index}`));
    const last = saying('x'.repeat(300), 'passed', 'y'.repeat(100));
    const page = await open(t, await resultsFolder([...calm, last], { text: 'z'.repeat(300) }), '', PHONE);
    const state = async () => [
      (await texts(page, 'nav')).length,
      (await texts(page, 'main')).length,
      await page.evaluate('document.documentElement.scrollWidth <= innerWidth'),
    ];
    for (const viewport of [PHONE, { width: 844, height: 390 }, { width: 770, height: 900 }]) {
      await page.setViewport(viewport);
      assert.deepEqual(await state(), [1, 0, true]);
      await click(page, '.row', 'yyy');
      await showing(page, '.timeline');
      assert.deepEqual([await state(), await page.evaluate('scrollY')], [[0, 1, true], 0]);
      assert.ok(await page.$$eval('.step .text', (all) => all.every(({ clientWidth }) => clientWidth > 200)));
      await click(page, '.back');
      await showing(page, 'nav');
      assert.ok(await page.evaluate('scrollY > 0'));
    }
  });

  test('a transcript that is too long or damaged costs only its timeline', async (t) => {
    const tasks = [fixed('long'), fixed('damaged')];
    const dir = folder({ 'damaged/transcript.json': '{"ver' }, await resultsFolder(tasks));
    fs.truncateSync(`${dir}/long/transcript.json`, 20 * 2 ** 20);
    await writeReports(dir, summaryOf(tasks));
    for (const { name } of tasks) {
      const page = await open(t, dir, `#task=${name}`);
      await showing(page, 'code', `agent-run show ${dir}/${name} --full`);
      assert.equal((await texts(page, '.line.added')).length, 1);
    }
  });
}
