// AVA, Playwright, cargo-nextest, and what stands between a command and Python's runners.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { failing } from '../../../src/suite/suite-run.ts';
import { languageProject, RUNNERS, TOOLS, WITH_TOOLS } from '../../support/languages.js';
import { checkJavaScriptRunner, checkRunner } from '../../support/runner-checks.js';
import { assertCounts, assertFixed, assertNotFixed, suiteOf } from '../../support/suite.js';

const testsOf = (runner) => RUNNERS[runner].files[RUNNERS[runner].testFile];
const PYTHON = `${TOOLS}/python/bin/python`;

checkJavaScriptRunner('ava');
checkJavaScriptRunner('playwright');
checkRunner('nextest', {
  crash: (source) => `${source}}\n`,
  exit: (source) => source.replace('items.iter', 'if items.len() > 0 { std::process::exit(0) }\n items.iter'),
  other: { 'tests/other.rs': '#[test]\nfn other() {}\n' },
  env: WITH_TOOLS,
});

const SKIPS = [
  ['ava', '--serial --fail-fast --tap', "test('adds", "test.skip('adds"],
  ['ava', '--no-worker-threads', "test('an empty", "test.only('an empty"],
  ['playwright', '-x --retries 1 --reporter=dot', "test('adds", "test.fail('adds"],
  ['nextest', '--fail-fast --retries 1 --no-capture --failure-output never', 'fn adds', '#[ignore] fn adds'],
];
for (const [runner, flags, ...skip] of SKIPS) {
  test(`${runner} ${flags}: it keeps going, and "${skip[1]}" is no fix`, async (t) => {
    const project = languageProject(runner);
    const { run } = await suiteOf(t, project, { test: `${project.test} ${flags}` }, WITH_TOOLS);
    const twoFail = project.broken.replace('total = 0', 'total = 1').replace('.sum()', '.sum::<i32>() + 1');
    assertCounts(await run({ [project.source]: twoFail }), 0, 2);
    const skipped = await run({ [project.testFile]: testsOf(runner).replace(...skip) });
    assert.equal(skipped.exitCode, 0);
    assertCounts(skipped, 1, 0, 1);
  });
}

const SESSIONS = {
  tox: {
    'tox.ini': `[testenv]\nskip_install = true\nallowlist_externals = *\nsetenv = PYTHONPATH = .\ncommands = ${PYTHON} -m pytest -x\n`,
  },
  nox: {
    'noxfile.py': `import nox\n@nox.session(python=False)\ndef tests(session):\n    session.run('${PYTHON}', '-m', 'pytest', env={'PYTHONPATH': '.', 'PYTEST_ADDOPTS': '-x'})\n`,
  },
};
for (const [tool, files] of Object.entries(SESSIONS)) {
  test(`pytest under ${tool}, as pipx installs it: a fix is one, and a skip is not`, async (t) => {
    const project = languageProject('pytest', {
      ...files,
      [`bin/${tool}`]: fs.readFileSync(`${TOOLS}/python/bin/${tool}`, 'utf8').replace('\n', ' -E\n'),
    });
    fs.chmodSync(`${project.dir}/bin/${tool}`, 0o755);
    const { run } = await suiteOf(t, project, { test: tool, env: { PATH: `bin:${process.env.PATH}` } });
    const before = await run();
    assertCounts(before, 1, 1);
    assertFixed(before, await run({ 'calc.py': project.working }));
    const skips = 'import pytest\ndef total(items):\n    return pytest.skip() if items else 0\n';
    assertNotFixed(before, await run({ 'calc.py': skips }));
  });
}

test("pytest-rerunfailures: only a test's last attempt counts", async (t) => {
  const second = 'tries = []\ndef test_second_try():\n    tries.append(1)\n    assert len(tries) == 2\n';
  const project = languageProject('pytest', { 'tests/test_retry.py': second });
  const { run } = await suiteOf(t, project, { test: `${PYTHON} -m pytest --reruns 2` });
  const before = await run();
  assertCounts(before, 2, 1);
  assertFixed(before, await run({ 'calc.py': project.working }));
});

test("Django's --parallel: a failure and a crash are those of their own test", async (t) => {
  const project = languageProject('unittest', {
    'settings.py': "SECRET_KEY = 'x'\n",
    'tests/test_a.py': 'import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n',
  });
  const command = `${PYTHON} -m django test --settings settings --parallel 2`;
  const { run } = await suiteOf(t, project, { test: command, limits: { command: '10s' } });
  const before = await run();
  assertCounts(before, 2, 1);
  assert.deepEqual([failing(before)[0].name, failing(before)[0].line], ['tests.test_calc.TotalTest.test_adds', 9]);
  const after = await run({ 'calc.py': project.working });
  assertFixed(before, after);

  // Django waits for ever for a worker that has died.
  const crashed = await run({ 'calc.py': 'import os\ndef total(items):\n    return os._exit(1) if items else 0\n' });
  const blamed = failing(crashed).flatMap(({ message }) => /during "(.*)"/.exec(message)?.[1] ?? []);
  assert.deepEqual(blamed, ['tests.test_calc.TotalTest.test_adds']);
  assertFixed(crashed, after);
});
