import assert from 'node:assert/strict';
import test from 'node:test';
import { applyPatch } from 'diff';
import { partsOf } from '../../src/verify/review/parts.ts';
import { MODES } from '../../src/workspace/change.ts';

const body = (name) => Array.from({ length: 30 }, (_, n) => `  ${name}(${n});\n`).join('');
const BEFORE = ['a', 'b', 'c'].map((name) => `function ${name}() {\n${body(name)}}\n`).join('');

async function diffOf(after) {
  const state = (text) => ({ mode: MODES.file, content: Buffer.from(text) });
  const subject = { tree: { root: process.cwd() }, protection: { roleOf() {} }, redact: (text) => text };
  const [{ diff }] = await partsOf([{ path: 'x.js', before: state(BEFORE), after: state(after) }], subject);
  return diff;
}

test("the review's diff holds each changed function whole and once, and is still the patch", async () => {
  const after = BEFORE.replace('  a(5);\n', '').replace('a(20)', 'a(-20)').replace('c(9);', 'c(9);\n  c(9.5);');
  const diff = await diffOf(after);
  assert.equal(applyPatch(BEFORE, diff), after);
  assert.deepEqual(diff.match(/function \w/g), ['function a', 'function c']);
  assert.equal(diff.match(/^. {2}c\(/gm).length, 31);
  assert.doesNotMatch(diff, /b\(15\)/);
});

test("a line that looks like git's own after a carriage return hides nothing from the review", async () => {
  const added = 'a(5); //\r@@ -1 +1 @@ one();\rGIT binary patch\n  two();';
  assert.match(await diffOf(BEFORE.replace('a(5);', added)), /one\(\)[^]*two\(\)/);
});
