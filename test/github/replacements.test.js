import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import test from 'node:test';
import * as fc from 'fast-check';
import { DIFF_OPTIONS, replacementsIn } from '../../src/github/offer/replacements.ts';
import { folder, write } from '../support/harness.js';

const cwd = folder();
const text = (lines) => lines.map((line) => `${line}\n`).join('');

function diff(before, after, options = []) {
  write(cwd, { before, after });
  return spawnSync('git', ['diff', '--no-index', ...options, 'before', 'after'], { cwd, encoding: 'utf8' }).stdout;
}

/** The replacements for a patch from `head` to `fixed`, on a pull request from `base` to `head`. */
const suggested = (base, head, fixed) =>
  replacementsIn('file', diff(head, fixed, DIFF_OPTIONS), /^@@[^]*/m.exec(diff(base, head))?.[0].slice(0, -1));

test('taking every suggestion gives exactly the fixed file', async () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '-- c', '++ d', '```', ' e '), { minLength: 1, maxLength: 10 });
  const property = fc.property(lines, lines, (head, fixed) => {
    fc.pre(text(head) !== text(fixed));
    const taken = [...head];
    let next = Infinity;
    for (const { from, to, lines } of suggested('', text(head), text(fixed)).toReversed()) {
      assert.ok(from >= 1 && from <= to && to < next && to <= head.length, 'no two share a line');
      taken.splice(from - 1, to - from + 1, ...lines);
      next = from;
    }
    assert.deepEqual(taken, fixed);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a patch is suggested whole or not at all', () => {
  const base = text(Array.from({ length: 30 }, (_, index) => `line ${index + 1}.`));
  const head = base.replace('line 5.', 'five').replace('line 14.', 'fourteen');
  const ranges = (fixed) => suggested(base, head, fixed)?.map(({ from, to }) => `${from}-${to}`);
  assert.deepEqual(ranges(head.replace('line 8.', 'x').replace('line 11.', 'y\nline 11.')), ['8-8', '11-11']);
  assert.equal(ranges(head.replace('five', 'x').replace('line 9.', 'y')), undefined, 'a line outside the diff');
  assert.equal(ranges(head.replace(/line 8\.[^]*line 11\./, 'x')), undefined, 'across two hunks');
  for (const fixed of ['b', 'b\r\n', '\n']) assert.equal(suggested('', 'a\n', fixed), undefined, JSON.stringify(fixed));
});
