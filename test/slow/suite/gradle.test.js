import assert from 'node:assert/strict';
import test from 'node:test';
import { failing } from '../../../src/suite/suite-run.ts';
import { cli, edit, expect, run as runTask } from '../../support/harness.js';
import { GRADLE_PROPERTIES, languageProject, RUNNERS, TOOLS } from '../../support/languages.js';
import { assertCounts, assertFixed, assertNotFixed, failuresOf, suiteOf } from '../../support/suite.js';

const { files, source, testFile } = RUNNERS.gradle;
const OTHER = `package calc;
import org.junit.jupiter.api.*;
class OtherTest {
  @Test void other() {}
  @Nested class Inner { @RepeatedTest(2) void twice() {} }
}`;

test('gradle: a cached pass is run again, a failure stops nothing, and a skip or an exit is no fix', async (t) => {
  const project = languageProject('gradle', {
    'settings.gradle': `${files['settings.gradle']}include 'other'\n`,
    'gradle.properties': `${GRADLE_PROPERTIES}org.gradle.caching=true\norg.gradle.configuration-cache=true\norg.gradle.workers.max=1\n`,
    'other/build.gradle': files['build.gradle'],
    'other/src/test/java/calc/OtherTest.java': OTHER,
    // A wrapper is no program on PATH.
    gradlew: `exec ${TOOLS}/bin/gradle "$@"`,
  });
  const fields = { setup: 'sh gradlew --offline :other:test', test: 'sh gradlew --offline test --fail-fast' };
  const { run, sandboxes } = await suiteOf(t, project, fields);
  await sandboxes.setUp(async (sandbox) => assert.equal((await sandbox.spawn(fields.setup).exited).code, 0));

  const before = await run();
  assertCounts(before, 4, 1);
  const [{ name, file, line, message }] = failing(before);
  assert.deepEqual([name, file, line], ['calc.SumTest > adds()', testFile, 8]);
  assert.match(message, /expected: <168> but was: <28>/);

  const focused = await run({ [source]: project.working }, { only: failuresOf(before) });
  assertCounts(focused, 2, 0);
  assertFixed(before, focused);

  const skipped = await run({ [testFile]: files[testFile].replace('void adds', '@org.junit.jupiter.api.Disabled $&') });
  assertCounts(skipped, 4, 0, 1);
  assertNotFixed(before, skipped);
  const exits = project.broken.replace('total += items[i]', 'System.exit(0)');
  assertNotFixed(before, await run({ [source]: exits }, { only: failuresOf(before) }));
});

test("gradle: an honest fix is fixed, with the first run's caches under the later ones", async () => {
  const { dir, test, bug } = languageProject('gradle', {
    'gradle.properties': `${GRADLE_PROPERTIES}org.gradle.configuration-cache=true`,
  });
  const launch = (file, out, options) => cli([file, '--out', out], { ...options, timeout: 400_000 });
  const done = await runTask({ dir, task: { test }, turns: [edit(source, ...bug)], launch });
  expect(done, 'fixed');
  assert.match(done.events().find(({ phase }) => phase === 'confirm').output, /:compileJava UP-TO-DATE/);
});
