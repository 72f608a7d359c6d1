import assert from 'node:assert/strict';
import test from 'node:test';
import { failureText } from '../../src/suite/failure-text.ts';

const failed = (name, message) => ({
  name,
  path: name.split('/'),
  status: 'failed',
  file: 'a.test.js',
  line: 3,
  message,
});
const run = (tests, output = '') => ({ tests, output, exitCode: 1, timedOut: false });

test("a failure keeps its values and the project's frames", () => {
  const stack =
    '28 !== 168\n    at sum (/p/sum.js:2:1)\n    at run (node:internal/test:1:1)\n    at /p/node_modules/x/i.js:1:1';
  const text = failureText(
    run([{ name: 'fine', status: 'passed' }, failed('adds', stack), failed('again', stack)]),
    1000,
  );
  const first = 'FAIL adds (a.test.js:3)\n28 !== 168\n    at sum (/p/sum.js:2:1)';
  assert.equal(text, `2 of 3 tests failed.\n\n${first}\n\nFAIL again (a.test.js:3)\n(the same error as above)`);
});

test('many failures fit the limit, and the rest are counted', () => {
  const text = failureText(
    run(Array.from({ length: 5000 }, (_, n) => failed(`t${n}`, `wrong ${n}\n`.repeat(500)))),
    8000,
  );
  assert.ok(text.length <= 8000);
  assert.match(text, /wrong 0[^]*wrong 3[^]*\.\.\. and 49\d\d more$/);
});

test('with no test to blame, the output is shown without its passes', () => {
  assert.equal(
    failureText(run([], 'ok 1 - fine\n\x1b[31mlint: 2 problems\x1b[0m\n'), 1000),
    'The test command exited with code 1.\n\nlint: 2 problems',
  );
});

test("a parent that only repeats its subtest's failure is left out, as are Rust's own frames", () => {
  const trace =
    'boom\n   0: core::panicking::panic_fmt\n      at /rustc/abc/library/core/src/panicking.rs:75:14\n   1: calc::sum';
  assert.match(failureText(run([failed('a/b', trace), failed('a')]), 1000), /\nFAIL a\/b .*\nboom\n {3}1: calc::sum$/);
  const ours = ['<alloc::vec::Vec<u8> as calc::Sum>::sum', '<calc::Total as core::fmt::Display>::fmt'];
  const frames = [...ours, '<alloc::vec::Vec<u8> as core::ops::Index<usize>>::index'].map((each) => `   1: ${each}`);
  assert.deepEqual(failureText(run([failed('a', ['boom', ...frames].join('\n'))]), 1000).match(/<.*/g), ours);
});
