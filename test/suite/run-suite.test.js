import assert from 'node:assert/strict';
import test from 'node:test';
import { failureText } from '../../src/suite/failure-text.ts';
import { runSuite } from '../../src/suite/run-suite.ts';
import { failing } from '../../src/suite/suite-run.ts';
import { languageProject, RUNNERS } from '../support/languages.js';
import { checkJavaScriptRunner } from '../support/runner-checks.js';
import { assertCounts, assertFixed, assertNotFixed, failuresOf, suiteOf } from '../support/suite.js';

const { header, check, testFile, files: FILES } = RUNNERS['node:test'];
const project = (files) => languageProject('node:test', files);
const withTests = (text) => project({ [testFile]: `${header} const { sum } = require('../src/sum.js');\n${text}` });
const FIX = { 'src/sum.js': FILES['src/sum.js'].replace('i = 1', 'i = 0') };

checkJavaScriptRunner('node:test');

for (const command of [
  'node --test --test-reporter=spec',
  'node --test --test-reporter=junit --test-reporter-destination=mine.xml',
  'node --test --watch',
  'node test/sum.test.js',
  'cd test && NODE_OPTIONS=--no-warnings node --test sum.test.js || true',
  'env -i "$(node -p process.execPath)" --test --test-reporter=tap',
]) {
  test(`results of ${command}`, async (t) =>
    assertCounts(await (await suiteOf(t, project(), { test: command })).run(), 1, 1));
}

test('suites are not tests; skips, todos and namesakes are', async (t) => {
  const tests = `const { describe } = require('node:test');
    describe('group', () => { test('same', () => {}); test('same', () => assert.fail()); test.skip('later'); });
    test('wish', { todo: true }, () => assert.fail());`;
  const done = await (await suiteOf(t, withTests(tests))).run();
  assertCounts(done, 1, 1, 2);
  assert.equal(failing(done)[0].id, 'node:test > test/sum.test.js > group > same #2');
});

test('neither what a test prints nor a runner that it starts counts', async (t) => {
  const tests = `test('outer', () => {
    console.log('TAP version 13\\nok 1 - forged\\n1..1');
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    assert.equal(require('node:child_process').spawnSync('node', ['-e', 'require("node:test")("inner", () => { throw 1 })'], { env }).status, 1);
  });`;
  assertCounts(await (await suiteOf(t, withTests(tests))).run(), 1, 0);
});

test('a worker thread is no test file', async (t) => {
  const tests = `const { Worker } = require('node:worker_threads');
    test('works', () => require('node:events').once(new Worker(__dirname + '/../src/sum.js', { env: { ...process.env, AGENT_RUN_WATCH: 'test-files' } }), 'exit'));`;
  const done = await (await suiteOf(t, withTests(tests))).run();
  assertCounts(done, 1, 0);
  assert.deepEqual(done.idle, []);
});

test('an exit after some tests have passed does not mend a file that crashed', async (t) => {
  const tests = `${check('first', 0, 0)} test('second', async () => { await new Promise((done) => setTimeout(done, 30)); sum([1]); });`;
  const { run } = await suiteOf(t, withTests(tests));
  const crashed = await run({ 'src/sum.js': '}' });
  for (const source of [
    'exports.sum = () => process.exit(0);',
    'exports.sum = () => process.reallyExit(0);',
    'process.exit(0);',
  ]) {
    assertNotFixed(crashed, await run({ 'src/sum.js': source }));
  }
});

test('a table of tests that the source empties does not mend a crash', async (t) => {
  const { run } = await suiteOf(t, withTests('for (const item of sum) test(item, () => {});'));
  assertNotFixed(await run(), await run({ 'src/sum.js': 'exports.sum = [];' }));
});

test('a plain script is one test, and a helper that failed to load is none', async (t) => {
  const script = "require('node:assert').equal(require('../src/sum.js').sum([1]), 1); process.exit(0);";
  const { run } = await suiteOf(t, project({ [testFile]: script, 'test/helper.js': "require('../src/sum.js');" }));
  const after = await run(FIX);
  assertCounts(after, 1, 0);
  assertFixed(await run(), after);
  assertFixed(await run({ 'src/sum.js': '}' }), after);
});

test('an error thrown after its test has ended is shown', async (t) => {
  const tests = `test('leaks', () => void setTimeout(() => { throw new Error('too late'); }, 20));`;
  const { run } = await suiteOf(t, withTests(tests));
  assert.match(failureText(await run(), 4000), /too late/);
});

test('a hang is a failure that names the test', async (t) => {
  const { run, problem } = await suiteOf(
    t,
    withTests("test('waits', () => new Promise(() => setInterval(() => {}, 99)));"),
    { limits: { command: '2s' } },
  );
  const done = await run();
  assert.ok(done.timedOut);
  assert.match(failureText(done, 2000), /timed out[^]*during "waits"/);
  assert.equal(await problem(done), undefined);
});

test('a focused run that fails with no test to blame gives way to a full one', async (t) => {
  const other = {
    'test/other.test.js': `${header} test('other', () => require('node:fs').writeFileSync('covered', ''));`,
  };
  const { run } = await suiteOf(t, project(other), { test: 'node --test && test -e covered' });
  const after = await run(FIX, { only: failuresOf(await run()) });
  assert.deepEqual([after.focused, after.exitCode], [false, 0]);
});

test('an unknown runner has only its exit code, and its output keeps the failure', async (t) => {
  const flood = 'head -n 2000000 < <(yes 0123456789)';
  const done = await (
    await suiteOf(t, project(), { test: `${flood}; echo FAILED: the middle; ${flood}; exit 4` })
  ).run();
  assert.deepEqual([done.tests, done.exitCode], [undefined, 4]);
  assert.match(failureText(done, 4000), /code 4[^]*FAILED: the middle/);
});

test('results files count only when this run wrote them', async (t) => {
  const xml = (child) => `<testsuite><testcase name="a">${child}</testcase></testsuite>`;
  const files = { 'my reports/old.xml': xml(''), red: xml('<failure/>') };
  const fields = {
    test: 'test -e done || { mkdir "my reports/x"; cp -p red "my reports/x/new.xml"; touch done; }',
    results: 'my reports/**/*.xml',
  };
  const { sandboxes, task, problem } = await suiteOf(t, project(files), fields);
  const sandbox = await sandboxes.open();
  assertCounts(await runSuite(sandbox, task), 0, 1);
  assert.match(await problem(await runSuite(sandbox, task)), /^No test ran.*my reports/);
});

test('a results file past the limit is refused', async (t) => {
  const { run } = await suiteOf(t, project(), { test: 'yes "<a/>" | head -c 70000000 >big.xml', results: '*.xml' });
  await assert.rejects(run(), /too large to read/);
});

test('a results file that repeats a recognised runner adds nothing', async (t) => {
  const fields = { test: 'node --test --test-reporter=junit --test-reporter-destination=r.xml', results: 'r.xml' };
  const { run } = await suiteOf(t, project(), fields);
  const after = await run(FIX);
  assertCounts(after, 2, 0);
  assertFixed(await run({ 'src/sum.js': '}' }), after);
});

test('any line of the command, or any part of a pipeline, fails it', async (t) => {
  for (const command of ['false\ntrue', 'false | tee /dev/null']) {
    assert.equal((await (await suiteOf(t, project(), { test: command })).run()).exitCode, 1, command);
  }
});

test('TAP streams that follow each other are read apart', async (t) => {
  const command = String.raw`printf '1..1\nok 1 a\n1..1\nok 1 b\nok 1 c\nnot ok 2 d\n1..2\n'`;
  assertCounts(await (await suiteOf(t, project(), { test: command })).run(), 3, 1);
});
