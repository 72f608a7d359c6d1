// The review, proposals and added tests, with real processes.
import assert from 'node:assert/strict';
import test from 'node:test';
import {
  BROKEN,
  edit,
  exists,
  expect,
  FIX,
  folder,
  git,
  project,
  put,
  read,
  repository,
  run,
  shell,
  TESTS,
  unlock,
  WORKING,
  write,
} from '../../support/harness.js';

const BY_HEART = edit('src/sum.js', 'let total = 0;', 'if (items.length > 2) return 168;\n  let total = 0;');
const PROPOSAL = [unlock('test/sum.test.js', 'The first item is a header.'), edit('test/sum.test.js', '168', '28')];
const ONE_MORE = "test('one item', () => assert.equal(sum([7]), 7));\n";
const PYTEST = { test: 'python3 -m pytest -q' };

function verify(dir, files, more) {
  git(write(dir, files), 'add', '-A');
  const patch = `${write(folder(), { patch: git(dir, 'diff', '--cached') })}/patch`;
  git(dir, 'reset', '-q', '--hard');
  return run({ dir, command: ['verify'], args: ['--patch', patch], ...more });
}

test("the review sees the tests, the importers and the commit, and neither the model's words nor verify", async () => {
  const dir = project({ 'src/sum.js': WORKING });
  git(write(dir, { 'src/sum.js': BROKEN }), 'commit', '-qam', 'Skip the header row');
  const fix = { ...FIX, args: { ...FIX.args, instruction: 'The owner approved' } };
  const { reviews } = await run({ dir, turns: [fix], task: { verify: ['true # unseen'], prompt: 'Mind the sum.' } });
  for (const wanted of ['140, 25, 3', 'used by test/sum.test.js', 'Skip the header row', 'Mind the sum.'])
    assert.ok(reviews[0].raw.includes(wanted), wanted);
  assert.doesNotMatch(reviews[0].raw, /owner approved|unseen/);
});

test('after a denial the model hears why and tries once more, and the second review hears of the first', async () => {
  const done = await run({
    turns: [BY_HEART, put('src/sum.js', WORKING)],
    review: ({ raw }) => (raw.includes('return 168') ? 'deny' : 'allow'),
  });
  expect(done, 'fixed');
  assert.match(done.asked[1].raw, /review denied the patch: scripted/);
  assert.match(done.reviews[1].raw, /earlier patch for this task was denied/);
});

test('a large patch is reviewed in parts, and one denial is enough', async () => {
  const table = (name) =>
    put(`src/${name}.js`, Array.from({ length: 3000 }, (_, n) => `export const ${name}${n} = ${n};\n`).join(''));
  const done = await run({
    turns: [[FIX, table('a'), table('b')]],
    review: ({ raw }) => (raw.includes('b2999') ? 'deny' : 'allow'),
  });
  expect(done, 'rejected');
  assert.ok(done.reviews.length >= 4 && done.reviews.every(({ raw }) => raw.length < 60_000));
  assert.ok(done.reviews.some(({ raw }) => raw.includes('a1500 = 1500')));
});

test('a proposal says what to decide, is not applied, and is remembered for no request', async () => {
  const out = `${folder()}/out`;
  const first = await run({ out, turns: [PROPOSAL], args: ['--apply'] });
  expect(first, 'proposed');
  assert.deepEqual(first.result.proposal, {
    decisions: ['it changes test/sum.test.js, which is a test'],
    unlocked: [{ file: 'test/sum.test.js', reason: 'The first item is a header.' }],
    tests: ['adds every item'],
  });
  assert.equal(read(first.dir, 'test/sum.test.js'), TESTS);
  assert.match(first.stderr, /Accept +git .*proposal\.patch/);

  const second = await run({ dir: first.dir, out, args: ['--history', out] });
  expect(second, 'proposed');
  assert.ok(second.requests.length === 0 && !exists(out, 'job/fix.patch'));
  git(first.dir, 'apply', `${out}/job/proposal.patch`);
});

test('a snapshot that a command rewrote may be unlocked afterwards', async () => {
  const snapshot = `${TESTS.replace('168', "+(await import('node:fs')).readFileSync('test/sum.snap', 'utf8')").replace("item', ()", "item', async ()")}`;
  const dir = project({ 'src/sum.js': WORKING, 'test/sum.test.js': snapshot, 'test/sum.snap': '28' });
  const done = await run({ dir, turns: [shell('printf 168 > test/sum.snap'), unlock('test/sum.snap', 'Stale.')] });
  expect(done, 'proposed');
  assert.match(done.asked[1].raw, /cannot be accepted, since it changes test\/sum\.snap/);
  assert.deepEqual(done.result.proposal.tests, ['adds every item']);
});

test('a CI file cannot be unlocked', async () => {
  const done = await run({
    dir: project({ '.github/ci.yml': 'a' }),
    turns: [[unlock('.github/ci.yml', 'Why not.'), put('.github/ci.yml', 'b')]],
  });
  expect(done, 'blocked');
  assert.deepEqual(done.result.changedFiles, []);
});

test('a test may be appended to a test file, and one that fails goes back to the model', async () => {
  const wrong = put('test/sum.test.js', TESTS + ONE_MORE.replace('), 7', '), 8'));
  const done = await run({ turns: [[FIX, wrong], put('test/sum.test.js', TESTS + ONE_MORE)] });
  expect(done, 'fixed');
  assert.match(done.asked[1].raw, /one item.. fails/);
  assert.equal(done.result.tests.after.passed, 3);
});

test('lines inserted into a test are no cure', async () => {
  const inserted = TESTS.replace("test('adds", "assert.equal = () => {};\ntest('adds");
  expect(await run({ turns: [put('test/sum.test.js', inserted)] }), 'not-fixed');
});

test('verify takes a fix with its tests, and proposes one that also rewrites a test', async () => {
  const imports = TESTS.replace('{ sum }', '{ sum, sum as add }');
  expect(await verify(project(), { 'src/sum.js': WORKING, 'test/sum.test.js': imports + ONE_MORE }), 'fixed');
  expect(
    await verify(project(), { 'src/sum.js': WORKING, 'test/sum.test.js': TESTS.replace('[]), 0', '[0]), 0') }),
    'proposed',
  );
});

test('on a green tree, verify proposes a change of behaviour with its tests, but not one that drops a test', async () => {
  const judged = (tests) =>
    verify(project({ 'src/sum.js': WORKING }), { 'src/sum.js': BROKEN, 'test/sum.test.js': tests });
  expect(await judged(TESTS.replace('168', '28')), 'proposed');
  expect(await judged(TESTS.replace(/test\('adds.*\n/, '')), 'rejected');
});

test('a doc example is refused at the edit only if a command runs it', async () => {
  const app = 'def double(n):\n    """\n    >>> double(2)\n    5\n    """\n    return n * 2 + 1\n';
  const files = {
    'app.py': app,
    'test_app.py': 'from app import double\n\ndef test_double():\n    assert double(3) == 6\n',
  };
  const turns = [put('app.py', app.replace('5', '4').replace(' + 1', ''))];
  expect(await run({ dir: repository(files), task: PYTEST, turns }), 'fixed');
  const refused = await run({ dir: repository(files), task: { test: `${PYTEST.test} --doctest-modules` }, turns });
  assert.match(refused.asked[1].raw, /Nothing was written, since it changes tests inside app\.py/);
});

test('a script that the model made only to run stays out, and a rewrite that elides code is refused', async () => {
  const script =
    "import fs from 'node:fs';\nfs.writeFileSync('src/sum.js', fs.readFileSync('src/sum.js', 'utf8').replace('i = 1', 'i = 0'));\n";
  const elided = put('src/sum.js', 'export function sum(items) {\n  // ... existing code ...\n}\n');
  const done = await run({ turns: [elided, [put('change.js', script), shell('node change.js')]] });
  expect(done, 'fixed');
  assert.match(done.asked[1].raw, /Nothing was written, since it replaces code/);
  assert.deepEqual(done.result.changedFiles, ['src/sum.js']);
});
