import assert from 'node:assert/strict';
import test from 'node:test';
import { languageProject } from '../../support/languages.js';
import { checkRunner } from '../../support/runner-checks.js';
import { assertCounts, assertFixed, assertNotFixed, suiteOf } from '../../support/suite.js';

const OTHER = 'import unittest\nclass Other(unittest.TestCase):\n    def test_other(self): pass\n';
const onFailingInput = (source, code) => source.replace('    return', `    if items: ${code}\n    return`);

for (const runner of ['pytest', 'unittest']) {
  checkRunner(runner, {
    exit: (source) => `import os\n${onFailingInput(source, 'os._exit(0)')}`,
    crash: (source) => `${source})\n`,
    other: { 'tests/test_other.py': OTHER },
  });

  test(`${runner}: a missing dependency is an error, and a mistyped import is not`, async (t) => {
    const { run, problem } = await suiteOf(t, languageProject(runner, { 'requirements.txt': 'PyAbsent>=2\n' }));
    assert.match(await problem(await run({ 'calc.py': 'import absent\n' })), /dependency absent is not installed/);
    assert.match(await problem(await run({ 'tests/test_calc.py': 'import unheard_of\n' })), /unheard_of/);
    assert.equal(await problem(await run({ 'calc.py': 'import jsno\n' })), undefined);
  });
}

for (const [runner, command] of [
  ['pytest', 'PYTHONPATH=. pytest -q --junitxml=mine.xml -p no:cacheprovider -W error'],
  ['pytest', 'PYTHONPATH=. "$(python3 -c "import sys; print(sys.executable)")" -m pytest'],
  ['unittest', 'PYTHONPATH=. python3 -m unittest discover -b -s tests'],
]) {
  test(`${runner} behind make, as ${command}`, async (t) => {
    const project = languageProject(runner, { Makefile: `test:\n\t${command.replace('$', '$$$$')}\n` });
    const { run } = await suiteOf(t, project, { test: 'make test' });
    const before = await run();
    assertCounts(before, 1, 1);
    assertFixed(before, await run({ 'calc.py': project.working }));
  });
}

test('pytest: the source cannot skip, xfail or end its way to a fix', async (t) => {
  const project = languageProject('pytest');
  const { run } = await suiteOf(t, project);
  const before = await run();
  for (const code of ['pytest.skip()', 'pytest.xfail()', 'pytest.exit("done", 0)']) {
    const after = await run({ 'calc.py': `import pytest\n${onFailingInput(project.broken, code)}` });
    assert.equal(after.exitCode, 0);
    assertNotFixed(before, after);
  }
  const skipAll = 'import pytest\npytest.skip(allow_module_level=True)\n';
  assertNotFixed(await run({ 'calc.py': ')' }), await run({ 'calc.py': skipAll }));
});

test('pytest: a conftest.py that cannot import the source is mended', async (t) => {
  const project = languageProject('pytest', { 'tests/conftest.py': 'import calc\n', 'calc.py': ')' });
  const { run } = await suiteOf(t, project);
  assertFixed(await run(), await run({ 'calc.py': 'total = sum\n' }));
});

test('unittest: subtests, class fixtures, skips and expected failures', async (t) => {
  const tests = `import unittest
from calc import total
class Fixture(unittest.TestCase):
    @classmethod
    def setUpClass(cls): assert total([1]) == 1
    def test_inside(self): pass
class Rest(unittest.TestCase):
    def test_table(self):
        for item in (0, 1, 2):
            with self.subTest(item): self.assertEqual(total([item]), item)
    @unittest.skip('later')
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
`;
  const project = languageProject('unittest', { 'tests/test_calc.py': tests });
  const { run } = await suiteOf(t, project);
  const [before, after] = [await run(), await run({ 'calc.py': project.working })];
  assertCounts(before, 0, 2, 2);
  assertCounts(after, 2, 0, 2);
  assertFixed(before, after);
});

for (const command of ['pytest --collect-only', 'pytest -k nothing', 'unittest -k nothing']) {
  test(`${command} runs no test, which is an error`, async (t) => {
    const { problem } = await suiteOf(t, languageProject('unittest'), { test: `python3 -m ${command}` });
    assert.match(await problem(), /^No test ran/);
  });
}

test('a runner that is not installed is an error', async (t) => {
  const { problem } = await suiteOf(t, languageProject('pytest'), { test: 'python3 -m absent_runner' });
  assert.match(await problem(), /absent_runner is not installed/);
});
