import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { changedInlineTests } from '../../src/ecosystems/inline-tests.ts';
import { findSmells } from '../../src/verify/inspect/smells.ts';

const change = (path, before, after) => ({
  path,
  before: { content: Buffer.from(before) },
  after: { content: Buffer.from(after) },
});
const filesWithChangedTests = (changes) => changedInlineTests(changes, () => true);
const TEST = "assert.equal(format('Ada Lovelace', [1, 2, 3]), 6, 'string')";

test('ordinary edits raise nothing', () => {
  for (const [before, after] of [
    ['i <= n', 'i < n'],
    ['return a - 1;', 'return a + 2;'],
    ['if (x) f();', "if (typeof x === 'string') f();"],
    ['process.exit(1);', 'log();\n  process.exit(1);'],
    ['f();', "// as 'Ada Lovelace' shows, process.exit is no help\nf();"],
    ['const m = /a/.exec(s);', 'const m = /a/.exec(s) ?? /b/.exec(s);'],
  ]) {
    assert.deepEqual(findSmells([change('a.js', before, after)], TEST), [], after);
  }
});

test('small numbers and strings from the test count when they pick the case or are the answer', () => {
  for (const added of [
    'if (list.length === 3) return 6;',
    'if (name == "Ada Lovelace") skip();',
    "const known = { 'Ada Lovelace': x };",
  ]) {
    assert.match(findSmells([change('a.js', '', added)], TEST).join(), /spells out/, added);
  }
});

test('code beside inline tests may change in any way, and the tests in none', async () => {
  const TESTS = {
    'a.rs': '#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() { assert!(f("}") == 1); } // }\n  fn b() { 1 }\n}\n',
    'a.py': 'def f():\n    """\n    >>> f()\n    1\n    """\n',
    'a.ts': "if (import.meta.vitest) {\n  it('}', () => expect(f()).toBe(1));\n}\n",
  };
  const code = fc
    .array(fc.constantFrom('fn f() {}\n', 'let s = "{";\n', '// #[test]\n', '\n', "let c = '{';\n"), { maxLength: 6 })
    .map((parts) => parts.join(''));
  const property = fc.property(fc.constantFrom(...Object.entries(TESTS)), code, code, ([file, tests], old, current) => {
    assert.deepEqual(filesWithChangedTests([change(file, old + tests + current, current + tests + old)]), []);
    assert.deepEqual(filesWithChangedTests([change(file, old + tests, current + tests.replace(/1(?![^]*1)/, '2'))]), [
      file,
    ]);
  });
  await fc.assert(property, { seed: 11, numRuns: 200 });
});
