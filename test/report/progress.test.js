import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { createProgress } from '../../src/report/progress.ts';
import { describeEvent, painter, printable, terminalOf } from '../../src/report/terminal.ts';
import { transcriptLines } from '../../src/report/transcript-text.ts';
import { summaryJson } from '../../src/report/write-reports.ts';
import { anyResult, DENIAL, eventsOf, fixed, result, summaryOf } from './results.js';

function watch(options) {
  const screen = { text: '', write: (text) => (screen.text += text) };
  return { screen, progress: createProgress(screen, { color: false, live: false, ...options }) };
}

function played(tasks, { run, text, ...options } = {}) {
  const { screen, progress } = watch(options);
  const summary = summaryOf(tasks, run);
  for (const task of tasks) for (const event of eventsOf(task, summary.run, text)) progress.event(task.name, event);
  progress.finish(summary, 'my results');
  return screen.text;
}

test('a log has a line for each step, and ends with what to type next', () => {
  const log = played([fixed('sum'), result('gen', 'blocked', { denials: [DENIAL] })], { run: { replay: 'old.json' } });
  assert.match(log, /^ 0:0\d sum {2}Tests: 1 failed, 1 passed \(500 ms\)$/m);
  assert.match(log, /gen {2}Denied: run_shell_command npx codegen .*unsure/);
  assert.match(log, /2 of 2 tasks reported · 1 request, 3\.2k tokens, \$0\.25/);
  assert.equal(log.match(/This is a replay/g).length, 2);
  for (const next of [DENIAL.allowWith, "agent-run show 'my results/gen'", "git apply 'my results/sum/fix.patch'"]) {
    assert.ok(log.includes(next), next);
  }
});

test("a patch that has been applied is not offered again, nor is the demo's", () => {
  assert.doesNotMatch(played([fixed('sum')], { run: { replay: 'a recording', demo: true } }), /git apply/);
  assert.doesNotMatch(played([fixed('sum', { notes: ['Applied to your working tree.'] })]), /git apply/);
});

test('a quiet log says what is still running, and what has been spent', (t) => {
  t.mock.timers.enable({ apis: ['setInterval', 'Date'] });
  const { screen, progress } = watch();
  const summary = summaryOf([fixed('sum'), fixed('later')]);
  for (const event of eventsOf(summary.tasks[0], summary.run).slice(0, -2)) progress.event('sum', event);
  t.mock.timers.tick(30_000);
  assert.match(screen.text, /0:30 Still running sum: Waiting for gemini \(30\.0 s\) · 0 of 2 done · .*\$0\.25\n$/);
});

test('a terminal is left with no footer, and with wrapping on', () => {
  const rows = [];
  const output = played([fixed('sum')], { live: true });
  for (const [, up, line] of output.replace(/\x1b\[\?7[lh]/g, '').matchAll(/\x1b\[(\d+)A\r\x1b\[J|(.*)\n/g)) {
    if (up) rows.length -= Number(up);
    else rows.push(line);
  }
  assert.match(output, /0 of 1 done/);
  assert.doesNotMatch(rows.join('\n'), /0 of 1 done/);
  assert.equal(rows.filter((row) => /^ 0:0\d sum/.test(row)).length, 5);
  assert.equal(output.match(/\x1b\[\?7[lh]/g).at(-1), '\x1b[?7h');
});

test('no text can command a terminal or a CI runner', async () => {
  const holds = (task) => {
    const events = eventsOf(task, summaryOf([task]).run, task.reason);
    const json = summaryJson(summaryOf([task]));
    const shown = printable(transcriptLines({ result: task, events }, true, painter(false), 'out'));
    for (const output of [played([task], { text: task.reason }), shown, events.map(describeEvent).join('\n'), json]) {
      assert.doesNotMatch(output, /(^|\n)\s*::|##\[|[\0-\x08\x0b-\x1f\x7f-\x9f]/);
    }
    assert.deepEqual(JSON.parse(json).tasks, [task]);
  };
  await fc.assert(fc.property(anyResult, holds), { seed: 2, numRuns: 300 });
});

test('colour and redrawing follow the stream and the usual variables', () => {
  const of = (isTTY, env) => Object.values(terminalOf({ isTTY }, env)).join();
  assert.deepEqual(
    [
      of(true, {}),
      of(false, {}),
      of(true, { NO_COLOR: '1' }),
      of(false, { FORCE_COLOR: '1' }),
      of(true, { CI: '1' }),
      of(true, { TERM: 'dumb' }),
    ],
    ['true,true', 'false,false', 'false,true', 'true,false', 'true,false', 'false,false'],
  );
});
