// Checks from end to end, with shell commands for tools. The real tools' output is in slow/suite/checkers.test.js.
import assert from 'node:assert/strict';
import test from 'node:test';
import {
  cli,
  edit,
  expect,
  FIX,
  folder,
  project,
  put,
  read,
  repository,
  run,
  WORKING,
  write,
} from '../support/harness.js';

const NO_KEY = { GEMINI_API_KEY: undefined };
const TABS = {
  run: `if grep -rnP '\\t' src test; then exit 1; fi`,
  fix: `sed -i 's/\\t/  /g; s/old/new/' src/* test/*`,
};
const only = (...checks) => ({ test: undefined, checks });

test('a fix command needs no key, and keeps to the files that its check faults', async () => {
  const dir = project({ 'src/sum.js': WORKING, 'test/tabbed.js': '\t// a\n', 'src/other.js': '// old\n' });
  const done = await run({ dir, env: NO_KEY, task: { checks: [TABS] } });
  expect(done, 'fixed');
  assert.deepEqual(done.result.changedFiles, ['test/tabbed.js']);
  assert.deepEqual(done.result.tests.before, done.result.tests.after);
  assert.match(read(done.out, 'summary.md'), /1 diagnostic → 0[^]*check in test\/tabbed\.js/);
  assert.match(read(done.out, 'junit.xml'), /<testcase [^>]*name="check in test\/tabbed\.js"/);
});

test('`verify` takes what a fix command wrote in a test, and no other change to it', async () => {
  const dir = project({ 'src/sum.js': WORKING, 'test/tabbed.js': '\t// a\n' });
  const verify = (line) => {
    const diff = `--- a/test/tabbed.js\n+++ b/test/tabbed.js\n@@ -1 +1 @@\n-\t// a\n+${line}\n`;
    const args = ['--patch', `${write(folder(), { diff })}/diff`];
    return run({ dir, env: NO_KEY, task: { checks: [TABS] }, command: ['verify'], args });
  };
  expect(await verify('  // a'), 'fixed');
  expect(await verify('  // b'), 'rejected');
});

test('the fix of a check that prints nothing keeps only what the check needs', async () => {
  const dir = repository({ a: 'old\n', b: 'old\n' });
  const done = await run({ dir, env: NO_KEY, task: only({ run: 'grep -q new a', fix: 'sed -i s/old/new/ a b' }) });
  expect(done, 'fixed');
  assert.deepEqual(done.result.changedFiles, ['a']);
});

test("the fix command tidies the model's patch, and the model still may not write what it writes", async () => {
  const dir = project({ 'test/tabbed.js': '\t// a\n' });
  const turns = [[edit('test/tabbed.js', 'a', 'b'), FIX, edit('src/sum.js', '  let total', '\tlet total')]];
  const done = await run({ dir, task: { checks: [TABS] }, turns, args: ['--apply'] });
  expect(done, 'fixed');
  assert.deepEqual([done.asked.length, done.reviews.length], [1, 1]);
  assert.doesNotMatch(done.asked[0].raw, /check: \/\/ a/);
  assert.deepEqual([read(dir, 'src/sum.js'), read(dir, 'test/tabbed.js')], [WORKING, '  // a\n']);
});

test('a file that the check no longer reads is lost, even where the list of files is editable', async () => {
  const dir = repository({ files: 'a.js b.js', 'a.js': 'one\n', 'b.js': 'TWO\n' });
  const task = { ...only(`if grep -Hn '[^a-z]' $(cat files); then exit 1; fi`), editable: ['files'] };
  const done = await run({ dir, task, turns: [put('files', 'a.js')] });
  expect(done, 'rejected');
  assert.match(done.result.reason, /b\.js is no longer checked/);
});

test('a file that is mended from elsewhere is not lost', async () => {
  const dir = repository({ words: 'one\n', 'a.js': 'one\ntwo\n' });
  const task = only('if grep -Hnvxf words a.js; then exit 1; fi');
  expect(await run({ dir, task, turns: [put('words', 'one\ntwo\n')] }), 'fixed');
});

test('hundreds of diagnostics come by cause, a batch at a time', async () => {
  const dir = repository({ 'a.js': 'BAD one\n'.repeat(600), 'b.js': 'BAD two\n'.repeat(500) });
  const turns = [put('a.js', 'good\n'), put('b.js', 'good\n')];
  const done = await run({ dir, task: only('if grep -n BAD *.js; then exit 1; fi'), turns });
  expect(done, 'fixed');
  assert.match(done.asked[0].raw, /a\.js:1 check: BAD one.*500 × check: BAD two/);
  assert.match(done.asked[1].raw, /b\.js:1 check: BAD two/);
});

test('a task of checks alone runs with no sandbox, and replays', async () => {
  const dir = repository({ 'a.js': 'BAD\nBAD too\n' });
  const task = only('if grep -Hn BAD "$PWD/a.js"; then exit 1; fi');
  const done = await run({ dir, task, turns: [put('a.js', '\n\nBAD too\n')], args: ['--sandbox', 'none'] });
  expect(done, 'partial');
  const { stderr } = await cli(['replay', `${done.out}/job/transcript.json`, '--out', folder()], { cwd: dir });
  assert.match(stderr, /partial .*2 diagnostics → 1/);
});

test('a check whose program is missing is an error, and costs no request', async () => {
  const done = await run({ task: { checks: ['no-such-linter .'] } });
  expect(done, 'error');
  assert.match(done.result.reason, /The check `no-such-linter \.` cannot run/);
  assert.deepEqual([done.result.diagnostics, done.result.tests.before.failed], [undefined, 1]);
});

test('tests that cannot run are not reported as failed', async () => {
  const done = await run({ dir: project({ 'test/sum.test.js': "import 'not-installed';" }) });
  expect(done, 'error');
  assert.deepEqual([done.result.tests.before, done.result.failures], [null, []]);
  assert.doesNotMatch(done.stderr, /\d failed/);
});
