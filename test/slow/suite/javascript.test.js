import assert from 'node:assert/strict';
import test from 'node:test';
import { failing } from '../../../src/suite/suite-run.ts';
import { languageProject, RUNNERS } from '../../support/languages.js';
import { checkJavaScriptRunner } from '../../support/runner-checks.js';
import { assertCounts, assertFixed, assertNotFixed, suiteOf } from '../../support/suite.js';

const NODE_24 = { ...process.env, PATH: `/usr/local/node24/bin:${process.env.PATH}` };

checkJavaScriptRunner('node:test', { label: 'node:test on Node 24', env: NODE_24 });
for (const runner of ['mocha', 'mocha 5', 'jest', 'vitest', 'tape', 'tape 3', 'uvu']) checkJavaScriptRunner(runner);
checkJavaScriptRunner('tap', { focuses: false });

for (const [runner, command, env] of [
  ['node:test', 'node -v | grep ^v24 && node --test --test-reporter=dot', NODE_24],
  ['node:test', 'node --test --test-isolation=none', NODE_24],
  ['mocha', 'mocha --reporter json'],
  ['mocha', 'mocha --parallel --jobs 2'],
  ['mocha 5', 'mocha --reporter tap'],
  ['jest', 'NODE_OPTIONS=--experimental-vm-modules jest --reporters=summary --json --outputFile=mine.json -- sum'],
  ['vitest', 'vitest --globals --reporter=junit --outputFile=mine.xml'],
  ['tape', 'node test/sum.test.js | tail -1'],
  ['tap', 'tap --disable-coverage --reporter=terse'],
]) {
  test(`${runner} behind npm test, as ${command}`, async (t) => {
    const project = languageProject(runner, { 'package.json': JSON.stringify({ scripts: { test: command } }) });
    const { run } = await suiteOf(t, project, { test: 'npm test' }, env);
    assertCounts(await run(), 1, 1);
  });
}

for (const runner of ['mocha', 'mocha 5', 'tape', 'tape 3', 'uvu']) {
  test(`${runner}: an exit while the source loads does not mend a crash`, async (t) => {
    const project = languageProject(runner, { 'src/sum.js': '}' });
    const { run } = await suiteOf(t, project);
    assertNotFixed(await run(), await run({ 'src/sum.js': 'process.exit(0);' }));
  });
}

test('mocha: a failed hook hides tests that the fix brings out', async (t) => {
  const hooked = `const { sum } = require('../src/sum.js');
    describe('group', () => {
      before(() => { if (sum([1]) !== 1) throw new Error('no set-up'); });
      it('inside', () => {});
    });`;
  const project = languageProject('mocha', {
    'test/sum.test.js': `${hooked} describe('later', () => it('outside', () => {}));`,
  });
  const { run } = await suiteOf(t, project);
  const [before, after] = [await run(), await run({ 'src/sum.js': project.working })];
  assertCounts(before, 1, 1);
  assertCounts(after, 2, 0);
  assertFixed(before, after);
});

test('tape: assertions that change their names and number with the outcome', async (t) => {
  const tests = `${RUNNERS.tape.header} const { sum, cases } = require('../src/sum.js');
    test('name', (t) => { t.ok(sum([5]) === 5, 'got ' + sum([5])); t.end(); });
    test('fails only', (t) => { if (sum([5]) !== 5) t.fail('wrong'); t.end(); });
    test('table', (t) => { for (const item of cases) t.equal(sum([item]), item); t.end(); });
    test('plan', (t) => { t.plan(2); t.pass(); if (sum([5]) === 5) t.pass(); });
    test('never reached', (t) => { t.pass(); t.end(); });`;
  const project = languageProject('tape', { 'test/sum.test.js': tests });
  const { run } = await suiteOf(t, project);
  const source = (text, cases) => ({ 'src/sum.js': `${text}module.exports.cases = [${cases}];` });
  const before = await run(source(project.broken, '0, 7'));
  assertFixed(before, await run(source(project.working, '0, 7')));
  assertNotFixed(before, await run(source(project.working, '0')));
});

test('several runners in one command, the second hidden by the failure of the first', async (t) => {
  const { header, check } = RUNNERS['node:test'];
  const project = languageProject('mocha', { 'more/a.js': `${header}\n${check('more', 1, 1)}` });
  const { run } = await suiteOf(t, project, { test: `${project.test} && node --test more/a.js` });
  const [before, after] = [await run(), await run({ 'src/sum.js': project.working })];
  assertCounts(after, 3, 0);
  assertFixed(before, after);
});

test('vitest: an unhandled rejection is a failure', async (t) => {
  const tests =
    "test('leaks', async () => { Promise.reject(new Error('leaked')); await new Promise((done) => setTimeout(done, 20)); });";
  const { run } = await suiteOf(t, languageProject('vitest', { 'test/sum.test.js': tests }));
  assert.match(failing(await run())[0].message, /leaked/);
});

for (const [runner, flags] of [
  ['mocha', '-g nothing'],
  ['mocha', 'nothing'],
  ['jest', '-t nothing'],
  ['jest', '--passWithNoTests nothing'],
  ['jest', 'nothing'],
  ['vitest', '-t nothing'],
  ['vitest', 'nothing'],
]) {
  test(`${runner} ${flags} runs no test, which is an error`, async (t) => {
    const project = languageProject(runner);
    const { problem } = await suiteOf(t, project, { test: `${project.test} ${flags}` });
    assert.match(await problem(), /^No test ran/);
  });
}

test('tape with a glob that matches nothing runs no test', async (t) => {
  const { problem } = await suiteOf(t, languageProject('tape'), { test: "node_modules/.bin/tape 'none/*.js'" });
  assert.match(await problem(), /^No test ran/);
});

test('tape under node --test', async (t) => {
  const project = languageProject('tape');
  const { run } = await suiteOf(t, project, { test: 'node --test' });
  const after = await run({ 'src/sum.js': project.working });
  assertCounts(after, 2, 0);
  assertFixed(await run(), after);
  assertFixed(await run({ 'src/sum.js': '}' }), after);
});

test('tape: subtests count once, in an ES module that tampers with Object.prototype', async (t) => {
  const tests = `import test from 'tape';
    test('outer', (t) => t.test('inner', (inner) => {
      inner.intercept(Object.prototype, 'crash', { value: '' });
      inner.pass();
      inner.end();
    }));`;
  const project = languageProject('tape', { 'test/é a.mjs': tests });
  const done = await (await suiteOf(t, project, { test: 'node test/*.mjs' })).run();
  assert.deepEqual(
    done.tests.map(({ file, status }) => [file, status]),
    [['test/é a.mjs', 'passed']],
  );
});

test('mocha: what .only hides counts as skipped', async (t) => {
  const project = languageProject('mocha', { 'test/only.js': "it.only('alone', () => {});" });
  assertCounts(await (await suiteOf(t, project)).run(), 1, 0, 2);
});

test('the probe does not count towards coverage', async (t) => {
  const project = languageProject('node:test');
  const command = 'node --test --experimental-test-coverage --test-coverage-lines=100 --test-force-exit';
  const { run } = await suiteOf(t, project, { test: command }, NODE_24);
  assertFixed(await run(), await run({ 'src/sum.js': project.working }));
});

test("jest: a test sees only the project's own arguments", async (t) => {
  const files = { 'test/sum.test.js': "test('arguments', () => expect(process.argv.slice(2)).toEqual([]));" };
  const { run } = await suiteOf(t, languageProject('jest', files));
  assertCounts(await run(), 1, 0);
});
