import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { summaryMarkdown, taskMarkdown } from '../../src/report/markdown.ts';
import { missingResult } from '../../src/transcript/result.ts';
import { anyResult, anyText, DENIAL, DIFF, fixed, result, summaryOf } from './results.js';

const outsideFences = (markdown) => markdown.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '');

test('groups tasks by what to do, under the totals', () => {
  const tasks = [
    result('calm'),
    fixed('sum'),
    result('gen', 'blocked', { denials: [DENIAL] }),
    missingResult('lost', 'gone.'),
  ];
  const markdown = summaryMarkdown(
    summaryOf(tasks, { replay: 'the demo' }),
    ({ name }) => (name === 'sum' ? DIFF : undefined),
    1e6,
    'out',
  );
  assert.deepEqual(markdown.match(/(?<=^### ).*/gm), [
    'Needs you (1)',
    'Ready to merge (1)',
    'Errors (1)',
    'Green (1)',
  ]);
  for (const part of [
    '3 of 4 tasks reported',
    '$0.25',
    'This is a replay',
    DIFF,
    DENIAL.allowWith,
    '1 failed, 1 passed → 2 passed',
  ]) {
    assert.ok(markdown.includes(part), part);
  }
});

test('no text makes markup, a link or a mention, or leaves its fence', async () => {
  const holds = (task, diff) => {
    const markdown = taskMarkdown(task, diff, 65_000);
    assert.doesNotMatch(markdown, /[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]/);
    assert.doesNotMatch(outsideFences(markdown).replace(/\\.|<\/?code>/g, '\\'), /[<`[]|@\w|(?<!&)#\d|:\/\//);
  };
  await fc.assert(fc.property(anyResult, anyText, holds), { seed: 8, numRuns: 400 });
});

test('keeps to any size, with no fence or fold left open', async () => {
  const tasks = Array.from({ length: 12 }, (_, index) => fixed(`合计-${index}`));
  const diff = DIFF.repeat(200);
  const holds = (maxBytes) => {
    for (const markdown of [
      summaryMarkdown(summaryOf(tasks), () => diff, maxBytes, 'out'),
      taskMarkdown(tasks[0], diff, maxBytes),
    ]) {
      assert.ok(Buffer.byteLength(markdown) <= maxBytes);
      assert.doesNotMatch(outsideFences(markdown), /```/);
      assert.equal(markdown.split('<details').length, markdown.split('</details>').length);
    }
  };
  await fc.assert(fc.property(fc.nat(70_000), holds), { seed: 8, numRuns: 40 });
});

test('when room is short, every task keeps its line and the cut is admitted', () => {
  const tasks = Array.from({ length: 500 }, (_, index) => fixed(`task-${index}`));
  const markdown = summaryMarkdown(summaryOf(tasks), () => DIFF, 60_000, 'out');
  assert.equal(markdown.match(/^\| \*\*task-/gm).length, 500);
  assert.match(markdown, /left out for length/);
});
