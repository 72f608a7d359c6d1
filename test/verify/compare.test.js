import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { Tally } from '../../src/ecosystems/tally.ts';
import { compareRuns } from '../../src/verify/compare.ts';
import { fatesOf } from '../support/suite.js';

const STATUSES = { '+': 'passed', '-': 'failed', '~': 'skipped' };
const KINDS = { '!': 'made-up', '?': 'assertion' };

/** `+a|b` passed in group a, `-` failed, `~` was skipped, `=` is an idle group; a last `!` or `?` gives the kind. */
function run(words, focused = false) {
  const tally = new Tally('/project', '.');
  for (const word of words.split(' ').filter(Boolean)) {
    const [, sign, name, kind] = /^(.)(.*?)([!?]?)$/.exec(word);
    const path = name ? name.split('|') : [];
    if (sign === '=') tally.addIdle(path);
    else tally.add({ path, name, status: STATUSES[sign], kind: KINDS[kind] });
  }
  return { tests: tally.tests, idle: tally.idle, focused };
}

const summary = (before, after) =>
  Object.entries(fatesOf(before, after))
    .flatMap(([fate, tests]) => tests.map(({ name }) => `${fate}:${name}`))
    .join(' ');

for (const [name, before, after, expected] of [
  ['a plain fix', '+a -b ~c', '+a +b ~c', 'mended:b'],
  ['a trade', '+a -b -c', '-a +b -c', 'mended:b stillFailing:c broken:a'],
  ['a test gone', '+a -b', '+a', 'missing:b'],
  ['a passing test gone', '+a -b', '+b', 'mended:b missing:a'],
  ['a test renamed', '-a', '+b', 'missing:a'],
  ['tests skipped', '+a -b', '~a ~b', 'skipped:a skipped:b'],
  ['a new failure', '-a', '+a -b', 'mended:a broken:b'],
  ['a namesake does not cover for a failure', '-a +a', '+a', 'missing:a'],
  ['namesakes that trade places', '-a +a', '+a -a', 'mended:a broken:a'],
  ['a namesake that turns into a skip', '-a +a', '~a +a +a', 'skipped:a'],
  ['a crash mended', '-f! +g|a', '+f|a +f|b ~f|c +g|a', 'mended:f'],
  ['a crash that leaves no test', '-f! +g|a', '+g|a', 'missing:f'],
  ['a crash that leaves only skips', '-f! +g|a', '~f|a +g|a', 'skipped:f'],
  ['a crash that uncovers a failure', '-f!', '+f|a -f|b', 'stillFailing:f broken:f|b'],
  ['a file with a longer name is another file', '-f!', '+ff|a', 'missing:f'],
  ['a package that has no tests builds again', '-go|p!', '=go|p', 'mended:go|p'],
  ['an idle group is no proof for its runner', '-go!', '=go|p', 'missing:go'],
  ['a whole suite that did not start', '-!', '+f|a', 'mended:'],
  ['fail-fast', '+a -b', '+a +b +c ~d', 'mended:b'],
  ['a skipped group that now runs', '~f -g', '+f|a +g', 'mended:g'],
  ['a title with a clock', '-r|f|at-noon +r|f|b', '+r|f|at-one +r|f|b', 'mended:r|f|at-one'],
  [
    'a group with a seed',
    '-r|f|seed1|a +r|f|seed1|b',
    '+r|f|seed2|a ~r|f|seed2|b',
    'mended:r|f|seed2|a skipped:r|f|seed2|b',
  ],
  ['a seed in a group and in its test', '-r|f|g1|t1', '+r|f|g2|t2', 'mended:r|f|g2|t2'],
  ['a parameter from the source', '-r|f|up[usd] +r|f|up[EUR]', '+r|f|up[USD] +r|f|up[EUR]', 'mended:r|f|up[USD]'],
  ["another function's parameter is no substitute", '-r|f|up[usd]', '+r|f|down[usd]', 'missing:r|f|up[usd]'],
  ['one new name does not cover for two', '-r|f|a -r|f|b', '+r|f|c', 'missing:r|f|a missing:r|f|b'],
  ['a file is never renamed', '-r|f|a', '+r|g|a', 'missing:r|f|a'],
  ['a failed hook is not renamed', '-r|f|g!', '+r|f|h|a', 'missing:r|f|g'],
  ['an assertion named after its outcome', '-t|got4?', '+t|got5?', 'mended:t|got5'],
  ['an assertion of another test is no substitute', '+t|a? -t|b?', '+t|a? +u|b?', 'missing:t|b'],
  ['a failing row dropped from a table', '+t|eq? -t|eq?', '+t|eq?', 'missing:t|eq'],
  ['fewer items to check in a mended test', '-t|size? +t|item? +t|item?', '+t|size? +t|item?', 'mended:t|size'],
  ['fewer assertions in a test that passed', '-t|a? +u|item? +u|item?', '+t|a? +u|item?', 'mended:t|a missing:u|item'],
  ['a broken plan', '+t|a? -t!', '+t|a? +t|a?', 'mended:t'],
]) {
  test(name, () => assert.equal(summary(run(before), run(after)), expected));
}

test('an assertion keeps its earlier id when its name changes', () => {
  const before = run('-t|got4?');
  assert.equal(compareRuns(before, run('+t|got5?')).mended[0].id, before.tests[0].id);
});

test('in a focused run only the failures can be missing', () => {
  assert.equal(summary(run('+a ~b -c -d'), run('+c', true)), 'mended:c missing:d');
});

test('runs with no per-test results', () => {
  assert.equal(summary({}, run('+a -b')), 'broken:b');
  assert.equal(summary(run('+a -b'), {}), 'missing:a missing:b');
});

const words = (kinds) =>
  fc.array(
    fc
      .tuple(fc.constantFrom('+', '-', '~'), fc.constantFrom('a', 'b', 'f|a', 'f|b'), fc.constantFrom(...kinds))
      .map((parts) => parts.join('')),
  );

test('a run compared with itself has changed in nothing', async () => {
  const property = fc.property(
    words(['', '?', '!']),
    (list) => !/mended|broken|skipped|missing/.test(summary(run(list.join(' ')), run(list.join(' ')))),
  );
  await fc.assert(property, { seed: 1 });
});

test('with no objection, every ordinary test that ran before passes now, namesakes counted', async () => {
  const count = (list, pattern, name) => list.filter((word) => pattern.test(word) && word.slice(1) === name).length;
  const property = fc.property(words(['']), words(['']), (before, after) => {
    if (/stillFailing|broken|skipped|missing/.test(summary(run(before.join(' ')), run(after.join(' '))))) return true;
    return before.every((word) => count(after, /^\+/, word.slice(1)) >= count(before, /^[+-]/, word.slice(1)));
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('20,000 namesakes are compared one to one', () => {
  assert.equal(compareRuns(run('-t|a? '.repeat(20_000)), run('+t|a? '.repeat(20_001))).mended.length, 20_000);
});
