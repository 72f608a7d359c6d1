// No failure may hide another, whatever the command asks of its runner.
import assert from 'node:assert/strict';
import test from 'node:test';
import { languageProject } from '../../support/languages.js';
import { assertCounts, suiteOf } from '../../support/suite.js';

const twice = (name, text) =>
  Object.fromEntries(['A', 'B'].map((part) => [name, text].map((it) => it.replaceAll('@@', part))));
const SCRIPTS = twice('test/@@.test.js', "it('one', () => { throw new Error('no') }); it('two', () => {});");
const PYTHON = twice(
  'tests/test_@@.py',
  'import unittest\nclass T(unittest.TestCase):\n  def test_1(self): assert 0\n  def test_2(self): pass\n',
);
const go = (body) =>
  twice(
    '@@_test.go',
    `package calc\nimport "testing"\nfunc Test@@1(t *testing.T) { ${body} }\nfunc Test@@2(t *testing.T) {}\n`,
  );
const JAVA = twice(
  'src/test/java/calc/@@Test.java',
  'package calc; import org.junit.jupiter.api.Test; class @@Test { @Test void a() { throw new Error(); } @Test void b() {} }',
);

for (const [runner, flags, files, label = flags] of [
  ['pytest', '-x', PYTHON],
  ['pytest', '--maxfail=2', PYTHON],
  [
    'pytest',
    '',
    { ...PYTHON, 'tests/test_A.py': 'raise ValueError', 'tests/test_C.py': 'def test_c(): pass' },
    'and a file that does not load',
  ],
  ['unittest', '-f', PYTHON],
  ['mocha', '--bail', SCRIPTS],
  ['mocha 5', '-b', SCRIPTS],
  ['jest', '--bail 1 -i', SCRIPTS],
  ['jest', '-i', { ...SCRIPTS, 'jest.config.js': 'module.exports = { bail: true };' }, 'and bail in its configuration'],
  ['vitest', '--bail=1 --no-file-parallelism', SCRIPTS],
  ['go', '-failfast', go('t.Fail()')],
  ['go', '', go('panic("no")'), 'and two panics'],
  ['maven', '-Dsurefire.skipAfterFailureCount=1', JAVA],
]) {
  test(`${runner} ${label} runs every test, and stays red`, async (t) => {
    const project = languageProject(runner, files);
    const done = await (await suiteOf(t, project, { test: `${project.test} ${flags}` })).run();
    assertCounts(done, 3, 3);
    assert.notEqual(done.exitCode, 0);
  });
}

test('go: a focused run reaches a test that passed, or that an exit hid', async (t) => {
  const project = languageProject('go', {
    'a_test.go': 'package calc\nimport ("os"; "testing")\nfunc TestExits(*testing.T) { os.Exit(3) }\n',
  });
  const { run } = await suiteOf(t, project);
  const { tests: among } = await run({ 'a_test.go': 'package calc\n' });
  assertCounts(await run(), 0, 1);
  assertCounts(await run({}, { only: { tests: among.filter(({ name }) => name === 'TestEmpty'), among } }), 1, 0);
});

test('pnpm goes on to the next package, and one package alone still fails', async (t) => {
  const member = (name, ok) => ({
    [`${name}/package.json`]: JSON.stringify({ name, scripts: { test: 'node --test #' } }),
    [`${name}/a.test.js`]: `require('node:test')('works', () => require('node:assert')(${ok}));`,
  });
  const project = languageProject(
    'node:test',
    { 'pnpm-workspace.yaml': 'packages: [a, b]', ...member('a', false), ...member('b', true) },
    'pnpm@10',
  );
  const env = { ...process.env, PATH: `${project.dir}/node_modules/.bin:${process.env.PATH}` };
  for (const [command, passed] of [
    ['pnpm -r --workspace-concurrency=1 test', 1],
    ['cd a && pnpm run test -r', 0],
  ]) {
    const done = await (await suiteOf(t, project, { test: command }, env)).run();
    assertCounts(done, passed, 1);
    assert.notEqual(done.exitCode, 0);
  }
});
