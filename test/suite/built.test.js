// The XML and TAP parsers load lazily, which only the bundle can get wrong.
import assert from 'node:assert/strict';
import test from 'node:test';
import { expect, project, run } from '../support/harness.js';

for (const [name, task] of Object.entries({
  JUnit: { test: `echo '<testsuite><testcase name="a"/></testsuite>' >r.xml`, results: 'r.xml' },
  TAP: { test: "printf '1..1\\nok 1 a\\n'" },
})) {
  test(`the built command reads ${name}`, async () => {
    const done = await run({ dir: project(), task });
    expect(done, 'passed');
    assert.deepEqual(done.result.tests.before, { passed: 1, failed: 0, skipped: 0 });
  });
}
