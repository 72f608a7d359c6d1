import assert from 'node:assert/strict';
import test from 'node:test';
import { failing } from '../../../src/suite/suite-run.ts';
import { languageProject, RUNNERS } from '../../support/languages.js';
import { checkRunner } from '../../support/runner-checks.js';
import { assertCounts, assertFixed, assertNotFixed, failuresOf, suiteOf } from '../../support/suite.js';

const crash = (source) => `${source}}\n`;

checkRunner('go', {
  crash,
  exit: (source) => source.replace('\nfunc', 'import "syscall"\nfunc').replace('total += items[i]', 'syscall.Exit(0)'),
  other: { 'other_test.go': 'package calc\nimport "testing"\nfunc TestOther(t *testing.T) {}\n' },
});
checkRunner('cargo', {
  crash,
  exit: (source) => source.replace('items.iter', 'if items.len() > 0 { std::process::exit(0) }\n items.iter'),
  other: { 'tests/other.rs': '#[test]\nfn other() {}\n' },
});
checkRunner('maven', {
  crash,
  exit: (source) => source.replace('total += items[i]', 'System.exit(0)'),
  other: {
    'src/test/java/calc/OtherTest.java':
      'package calc; class OtherTest { @org.junit.jupiter.api.Test void other() {} }',
  },
});

test('go: behind a Makefile that lists packages, with subtests and a package that has no tests', async (t) => {
  const project = languageProject('go', {
    Makefile: 'test:\n\tgo test $$(go list ./...)\n',
    'tool/tool.go': 'package tool\n}',
    'table_test.go':
      'package calc\nimport "testing"\nfunc TestTable(t *testing.T) { t.Run("a b", func(t *testing.T) { t.Skip() }) }\n',
  });
  const { run } = await suiteOf(t, project, { test: 'make test' });
  const before = await run();
  assertCounts(before, 2, 2, 1);
  assert.match(before.output, /^ +sum_test.go:13: got 28, want 168$/m);
  assertFixed(before, await run({ 'sum.go': project.working, 'tool/tool.go': 'package tool\n' }));
});

test('go: a focused run leaves out the packages that hold none of its tests', async (t) => {
  const noisy =
    'package other\nimport "testing"\nfunc init() { println("other has started") }\nfunc TestOther(t *testing.T) {}\n';
  const project = languageProject('go', { 'other/other_test.go': noisy });
  const commands = ['./...', '-v -timeout 1m ./... -cover', '-coverpkg ./... -short $(go list ./...)'];
  for (const command of commands) {
    const { run } = await suiteOf(t, project, { test: `go test ${command}` });
    const whole = await run();
    assert.match(whole.output, /other has started/);
    const [first] = failing(whole);
    const reported = { ...first, path: ['go', first.file, first.name] };
    for (const only of [failuresOf(whole), ...(command === './...' ? [{ tests: [reported] }] : [])]) {
      const focused = await run({}, { only });
      assert.ok(focused.focused);
      assert.equal(failing(focused).length, only.tests.length);
      assert.doesNotMatch(focused.output, /other has started/, command);
    }
  }
});

test('go: no test is an error, as is a module that is not downloaded; a mistyped import or a stale go.sum is not', async (t) => {
  const project = languageProject('go');
  const { run, problem } = await suiteOf(t, project, { test: 'go test -run Nothing ./...' });
  const importing = (name) => project.broken.replace('\nfunc', `import _ "${name}"\nfunc`);
  assert.match(await problem(), /^No test ran/);
  assert.equal(await problem(await run({ 'sum.go': importing('stirngs') })), undefined);
  const required = `${project.files['go.mod']}require example.test/absent v1.0.0\n`;
  const files = { 'go.mod': required, 'sum.go': importing('example.test/absent') };
  assert.equal(await problem(await run(files)), undefined);
  const sums = ['', '/go.mod'].map((part) => `example.test/absent v1.0.0${part} h1:${'A'.repeat(43)}=\n`).join('');
  assert.match(await problem(await run({ ...files, 'go.sum': sums })), /dependency/);
});

test('cargo: quiet and uncaptured, with a doctest that the fix moves and a unit test that a cheat ignores', async (t) => {
  const source = `/// \`\`\`\n/// assert_eq!(calc::sum(&[2]), 2);\n/// \`\`\`\n${RUNNERS.cargo.files['src/lib.rs']}
    #[test] fn unit() { println!("noise"); assert_eq!(sum(&[3]), 3); }
    #[test] #[should_panic] fn panics() { panic!() }`;
  const project = languageProject('cargo', { 'src/lib.rs': source });
  const { run } = await suiteOf(t, project, { test: 'cargo test -q --offline -- --nocapture --test-threads=1' });
  const before = await run();
  assertCounts(before, 2, 3);
  assertFixed(before, await run({ 'src/lib.rs': `// Sums.\n\n${project.working}` }));
  assertNotFixed(before, await run({ 'src/lib.rs': project.working.replace('fn unit', '#[ignore] fn unit') }));
});

test('cargo: a crate that is not downloaded is an error', async (t) => {
  const project = languageProject('cargo', {
    'Cargo.toml': `${RUNNERS.cargo.files['Cargo.toml']}[dependencies]\nabsent-crate = "1"\n`,
  });
  assert.match(await (await suiteOf(t, project)).problem(), /dependency is not installed/);
});

test('maven: a failed class fixture is mended, though failures are ignored', async (t) => {
  const { testFile, files } = RUNNERS.maven;
  const fixture = '@org.junit.jupiter.api.BeforeAll static void start() { assertEquals(1, Sum.of(1)); }';
  const project = languageProject('maven', { [testFile]: files[testFile].replace('@Test', `${fixture} @Test`) });
  const { run } = await suiteOf(t, project, { test: `${project.test} -q -Dmaven.test.failure.ignore` });
  assertFixed(await run(), await run({ [project.source]: project.working }));
});

test('maven: skipped tests are an error, whatever an earlier run left behind', async (t) => {
  const stale = { 'target/surefire-reports/TEST-Old.xml': '<testsuite><testcase name="old"/></testsuite>' };
  const { problem } = await suiteOf(t, languageProject('maven', stale), { test: 'mvn -B -o test -DskipTests' });
  assert.match(await problem(), /^No test ran/);
});
