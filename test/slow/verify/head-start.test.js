// `--failed` and a history say where to start. They save time, and never change a verdict.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import {
  BROKEN,
  edit,
  expect,
  FIX,
  folder,
  git,
  IMPORTS,
  project,
  put,
  run,
  unlock,
  WORKING,
  write,
} from '../../support/harness.js';
import { languageProject } from '../../support/languages.js';

const testOf = (name, body) =>
  `${IMPORTS}import { sum } from '../src/sum.js';\ntest('${name}', async () => { ${body} });\n`;
const SLOW = { 'test/slow.test.js': testOf('waits', 'await new Promise((done) => setTimeout(done, 3000));') };
const SUM =
  '<testcase name="adds every item"><failure>at /home/runner/work/a/a/test/sum.test.js:6:1</failure></testcase>';

function failed(cases = SUM) {
  return ['--failed', path.join(write(folder(), { 'a.xml': `<testsuites>${cases}</testsuites>` }), '*.xml')];
}

/** The requests and the runs, in the order in which they ended. */
const orderOf = (done) =>
  done.events().flatMap(({ type, phase, focused }) => {
    if (type === 'reply') return ['reply'];
    return type === 'tests' && phase !== 'rerun' ? [`${focused ? 'focused' : 'whole'} ${phase}`] : [];
  });

function assertAhead(done) {
  const order = orderOf(done);
  assert.equal(order[0], 'focused baseline');
  assert.deepEqual(order.filter((step) => step.startsWith('whole')).sort(), ['whole baseline', 'whole verify']);
  return order;
}

test('the repair does not wait for the whole baseline, but the verdict rests on it', async () => {
  const done = await run({ dir: project(SLOW), args: failed(), turns: [FIX] });
  expect(done, 'fixed');
  assertAhead(done);
  const [asked, baseline] = [done.asked[0].at, done.events().findLast(({ phase }) => phase === 'baseline')];
  assert.ok(asked < Date.parse(baseline.time));
  assert.deepEqual([done.result.tests.before, done.requests.length], [{ passed: 2, failed: 1, skipped: 0 }, 2]);
});

test('a history gives the same head start to its patch', async () => {
  const dir = project(SLOW);
  const { out } = await run({ dir, args: failed(), turns: [FIX] });
  const done = await run({ dir, args: ['--history', out] });
  expect(done, 'fixed');
  assertAhead(done);
  assert.equal(done.requests.length, 0);
});

test('a failure that the report lacks must be mended too', async () => {
  const dir = project({
    'src/two.js': 'export const two = 3;\n',
    'test/two.test.js': `import { two } from '../src/two.js';\n${testOf('is two', 'assert.equal(two, 2);')}`,
  });
  const done = await run({ dir, args: failed(), turns: [FIX, edit('src/two.js', '3', '2')] });
  expect(done, 'fixed');
  assert.match(done.asked[1].raw, /Still red[^]*is two/);
  expect(await run({ dir, args: failed(), turns: [FIX] }), 'partial');
});

test('a patch that breaks a test outside the report is no fix', async () => {
  const dir = project({ 'test/other.test.js': testOf('ignores text', "assert.equal(sum(['a']), 0);") });
  const done = await run({ dir, args: failed(), turns: [FIX] });
  expect(done, 'not-fixed');
  assert.match(done.asked[1].raw, /ignores text/);
});

test('a file that only the whole baseline shows to be a test is protected', async () => {
  const dir = project({ 'src/other.js': testOf('ignores text', "assert.equal(sum(['a']), 0);") });
  const task = { test: `f=src/other.js; node --test test/sum.test.js \${f%.js}.js` };
  const bend = edit('src/other.js', "['a']", '[]');
  const done = await run({ dir, task, args: failed(), turns: [[FIX, bend], unlock('src/other.js', 'It is stale.')] });
  expect(done, 'proposed');
});

test('a report that is stale, empty or no XML costs no request', async () => {
  for (const cases of [SUM, '', '<<']) {
    const done = await run({ dir: project({ 'src/sum.js': WORKING }), args: failed(cases) });
    expect(done, 'passed');
    assert.equal(done.requests.length, 0);
  }
});

test('a test that fails only when it is run alone is no failure', async () => {
  const dir = project({
    'test/a.test.js': `import fs from 'node:fs';\n${testOf('prepares', "fs.writeFileSync('/tmp/ready', '');")}`,
    'test/sum.test.js': `import fs from 'node:fs';\n${testOf('adds every item', "assert.ok(fs.existsSync('/tmp/ready') || sum([1]));")}`,
  });
  const task = { test: 'node --test --test-concurrency=1' };
  const done = await run({ dir, task, args: failed(), turns: [FIX] });
  expect(done, 'passed');
  assert.deepEqual(done.result.changedFiles, []);
});

test('a failure that the merge base has too is not sent to the model', async () => {
  const dir = project(SLOW);
  git(dir, 'switch', '-qc', 'feature');
  const done = await run({ dir: write(dir, { 'notes.txt': 'a' }), args: [...failed(), '--base', 'main'] });
  expect(done, 'not-fixed');
  assert.deepEqual([done.requests.length, done.result.inherited], [0, ['adds every item']]);
});

test('with the network, the runs come one after another', async () => {
  const done = await run({
    task: { network: true },
    args: failed(),
    turns: [put('src/sum.js', BROKEN.replace('= 1', '= 0'))],
  });
  expect(done, 'fixed');
  assert.equal(orderOf(done)[0], 'whole baseline');
});

test("pytest's own report leads to its test", async () => {
  const other = { 'test_other.py': 'def test_other():\n    pass\n' };
  const { dir, test: command, source, testFile, bug } = languageProject('pytest', other);
  const owner = testFile.replace(/\.py$/, '').replaceAll('/', '.');
  const args = failed(
    `<testcase classname="${owner}" name="test_adds"><failure message="assert 28 == 168"/></testcase>`,
  );
  const done = await run({ dir, task: { test: command }, args, turns: [edit(source, ...bug)] });
  expect(done, 'fixed');
  assertAhead(done);
});

test('tasks with one setup run it once, and a task with other variables runs its own', async () => {
  const tasks = [{ name: 'a' }, { name: 'b' }, { name: 'c' }, { name: 'other', env: { NAME: 'other' } }];
  const task = {
    setup: 'echo "$NAME" > made',
    test: 'grep -x "$NAME" made && node --test',
    env: { NAME: 'same' },
    tasks,
  };
  const done = await run({ task, args: ['--concurrency', '2'], turns: [FIX] });
  assert.deepEqual(
    done.results.map(({ verdict }) => verdict),
    ['fixed', 'fixed', 'fixed', 'fixed'],
  );
  const setups = tasks.map(({ name }) => done.events(name).filter(({ purpose }) => purpose === 'setup').length);
  assert.deepEqual([setups[0] + setups[1] + setups[2], setups[3]], [1, 1]);
});

test("a workspace's members share the setup at its root, and no other", async () => {
  const tasks = [
    { name: 'root', setup: 'touch made', test: 'test -f made' },
    { name: 'member', workdir: 'src', setup: 'cd .. && touch made', test: 'test -f ../made' },
    { name: 'apart', workdir: 'src', setup: 'touch made', test: 'test -f made' },
  ];
  const done = await run({ task: { tasks } });
  assert.deepEqual(
    done.results.map(({ verdict }) => verdict),
    ['passed', 'passed', 'passed'],
  );
  const setups = tasks.map(({ name }) => done.events(name).filter(({ purpose }) => purpose === 'setup').length);
  assert.deepEqual([setups[0] + setups[1], setups[2]], [1, 1]);
});

test("a task that runs out of time does not wait for another's setup", async () => {
  const task = { setup: 'sleep 6', tasks: [{ name: 'a' }, { name: 'b', limits: { time: '2s' } }] };
  const done = await run({ dir: project({ 'src/sum.js': WORKING }), task, args: ['--concurrency', '2'] });
  const [setUp, ended] = [done.events('a').find(({ purpose }) => purpose === 'setup'), done.events('b').at(-1)];
  assert.deepEqual([done.results[0].verdict, done.results[1].verdict], ['passed', 'error']);
  assert.ok(ended.time < setUp.time);
});

test('verify runs nothing for a patch that does not apply', async () => {
  const patch = '--- a/src/sum.js\n+++ b/src/sum.js\n@@ -1 +1 @@\n-no such line\n+another\n';
  const args = ['--patch', path.join(write(folder(), { 'fix.patch': patch }), 'fix.patch')];
  const done = await run({ command: ['verify'], task: { setup: 'true' }, args });
  expect(done, 'rejected');
  assert.match(done.result.reason, /does not apply/);
  assert.deepEqual(
    done.events().filter(({ type }) => type === 'tests' || type === 'command'),
    [],
  );
});
