import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { allowWith } from '../../src/permission/decision.ts';
import { rulesThatAllow } from '../../src/transcript/denials.ts';
import { anyText } from '../report/results.js';

const task = {
  permissions: { mode: 'accept-edit', allow: ['make'], deny: ['curl'] },
  tools: { shell: {}, web: {} },
};

test("any of a task's rules make one line, which keeps what the task had", async () => {
  const rule = fc.oneof(anyText, fc.constantFrom('a", "b', '[x]', '$&', ']'));
  await fc.assert(
    fc.property(fc.array(rule, { minLength: 1 }), (rules) => {
      const lines = rulesThatAllow(rules.map((each) => ({ allowWith: allowWith(task, [each]) })));
      assert.deepEqual(lines, [allowWith(task, rules)]);
    }),
    { seed: 22 },
  );
});

test('rules for different keys can be pasted together', () => {
  const lines = ['editable: ["a.js"]', allowWith(task, ['npx tsc']), undefined, 'editable: ["b.js"]'];
  assert.deepEqual(parse(rulesThatAllow(lines.map((line) => ({ allowWith: line }))).join('\n')), {
    editable: ['a.js', 'b.js'],
    permissions: { ...task.permissions, allow: ['make', 'npx tsc'] },
  });
});
