import assert from 'node:assert/strict';
import test from 'node:test';
import { failureText } from '../../../src/suite/failure-text.ts';
import { failing, isRed } from '../../../src/suite/suite-run.ts';
import { languageProject, RUNNERS, WITH_TOOLS } from '../../support/languages.js';
import { suiteOf } from '../../support/suite.js';

const NODE_24 = { ...process.env, PATH: `/usr/local/node24/bin:${process.env.PATH}` };
const names = (tests) => tests.map(({ name }) => name).join();

for (const [runner, env] of [...Object.keys(RUNNERS).map((name) => [name]), ['node:test', NODE_24]]) {
  if (runner === 'tap') continue;
  test(`${runner}${env ? ' on Node 24' : ''}: the command goes on after a known failure, and its exit code counts`, async (t) => {
    const project = languageProject(runner);
    const command = `${project.test} && exit 7`;
    const { run } = await suiteOf(t, project, { test: command, known: ['*adds*', 'TestAdds'] }, env ?? WITH_TOOLS);
    const done = await run();
    assert.deepEqual([done.exitCode, names(failing(done))], [7, ''], done.output);
    assert.match(names(done.known.filter(({ status }) => status === 'failed')), /adds/i);
    // Playwright also names a folder after the test.
    assert.doesNotMatch(failureText(done, 4000), /(?<!-)adds/i);
  });
}

test('go: the tests behind a known panic run, and one of them that fails is red', async (t) => {
  const first = 'package calc\n\nimport "testing"\n\nfunc TestNet(t *testing.T) { panic("offline") }\n';
  const project = languageProject('go', { 'a_test.go': first });
  const { run } = await suiteOf(t, project, { known: ['TestNet'] });
  assert.equal(names(failing(await run())), 'TestAdds');
  assert.ok(!isRed(await run({ 'sum.go': project.working })));
});

test('go: a known file does not cover a package that does not compile', async (t) => {
  const { run } = await suiteOf(t, languageProject('go'), { known: ['sum_test.go'] });
  assert.ok(!isRed(await run()));
  assert.ok(isRed(await run({ 'sum.go': 'package calc\n' })));
});

test('pytest: a known file may fail to load, but a known test may not end the run', async (t) => {
  const { run } = await suiteOf(t, languageProject('pytest'), { known: ['tests/test_a.py', 'test_adds'] });
  assert.ok(!isRed(await run({ 'tests/test_a.py': 'import absent\n' })));
  assert.ok(isRed(await run({ 'tests/test_a.py': 'import os\ndef test_a(): os._exit(0)\n' })));
});

test('tap: a known failure that cannot be kept out of the exit code is an error', async (t) => {
  const { problem } = await suiteOf(t, languageProject('tap'), { known: ['adds *'] });
  assert.match(await problem(), /known failure .* fails the command/);
});

test('node:test: a known failure does not cover a late error in its file', async (t) => {
  const { run } = await suiteOf(t, languageProject('node:test'), { known: ['adds *', 'downloads'] });
  const tests = `const { test } = require('node:test');
    test('downloads', () => { throw new Error('offline'); });
    test('leaks', () => void setTimeout(() => { throw new Error('late'); }, 50));`;
  assert.ok(!isRed(await run()));
  assert.ok(isRed(await run({ 'test/net.test.js': tests })));
});
