// 500 tasks with 100 KB of transcript each. The times are printed, not asserted.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { pathToFileURL } from 'node:url';
import { writeReports } from '../../../src/report/write-reports.ts';
import { fixed, folder, read, resultsFolder, summaryOf } from '../../report/results.js';
import { cli } from '../../support/harness.js';
import { launch, texts } from './browser.js';

const sources = fs.readdirSync('src/report').filter((name) => name.endsWith('.ts'));
const text = sources
  .map((name) => read('src/report', name))
  .join('')
  .slice(0, 12_000);
const tasks = Array.from({ length: 500 }, (_, index) => fixed(`task-${index}`));
const dir = await resultsFolder(tasks, { text });

test('the reports of a cancelled run have every task, and fewer transcripts', async (t) => {
  const pages = [];
  for (const verdict of ['cancelled', 'fixed']) {
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    await writeReports(dir, summaryOf(tasks.with(499, { ...tasks[499], verdict })));
    const { user, system } = process.cpuUsage(cpu);
    t.diagnostic(
      `last task ${verdict}: ${Math.round(performance.now() - started)} ms, ${Math.round((user + system) / 1000)} ms of CPU`,
    );
    const page = read(dir, 'report.html');
    pages.push([/class="task"/g, /<script type="application\/gzip"/g].map((block) => page.match(block).length));
  }
  assert.deepEqual([pages[0][0], pages[0][1] < 500, pages[1]], [500, true, [500, 500]]);
});

test('a merge fits in a heap smaller than the transcripts', async () => {
  const out = folder();
  const done = await cli(['report', dir, '--out', out], { env: { NODE_OPTIONS: '--max-old-space-size=40' } });
  assert.equal(done.code, 0, done.stderr.slice(-2000));
  assert.ok(fs.statSync(`${out}/task-499/transcript.json`).size > 100_000);
});

test('the page lists them all, and draws only the one that is open', async (t) => {
  const browser = await launch('chromium');
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 720 });
  const devtools = await page.createCDPSession();
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(`${pathToFileURL(`${dir}/report.html`)}#task=task-499`);
  await page.waitForSelector('.timeline');
  const loaded = await page.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd");
  const { metrics } = await devtools.send('Performance.getMetrics');
  const busy = metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  t.diagnostic(`loaded in ${Math.round(loaded)} ms, ${Math.round(busy)} ms of CPU on the main thread`);
  assert.deepEqual([(await texts(page, '.row')).length, (await texts(page, '.timeline')).length], [500, 1]);
});
