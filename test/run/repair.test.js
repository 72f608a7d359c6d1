import assert from 'node:assert/strict';
import test from 'node:test';
import {
  BROKEN,
  call,
  cli,
  edit,
  exists,
  expect,
  FIX,
  folder,
  git,
  IMPORTS,
  listener,
  project,
  put,
  read,
  REPOSITORY,
  run,
  shell,
  WORKING,
  write,
} from '../support/harness.js';

const asks = (port) => `(await (await fetch('http://127.0.0.1:${port}')).text())`;
const phases = (done) =>
  done
    .events()
    .filter((event) => event.type === 'tests')
    .map((event) => `${event.phase}${event.focused ? ' focused' : ''}`);
const OTHER_FAILURE = { 'test/other.test.js': `${IMPORTS}test('another matter', () => assert.ok(false));\n` };

test('the bundled task is repaired in one request, and the checkout is left alone', async () => {
  const launch = (_, out, options) =>
    cli(['tasks/fix-tests.yaml', '--out', out, '--json'], { ...options, cwd: REPOSITORY });
  const done = await run({
    launch,
    turns: [['It ignores the quantity.', edit('src/cart.js', 'item.price', 'item.price * item.quantity')]],
  });
  expect(done, 'fixed');
  assert.deepEqual([done.asked.length, done.reviews.length], [1, 1]);
  assert.match(done.sent, /counts each unit/);
  assert.equal(done.stdout, read(done.out, 'summary.json'));
  assert.equal(done.result.explanation, 'It ignores the quantity.');
  assert.doesNotMatch(read(REPOSITORY, 'fixtures/demo/project/src/cart.js'), /quantity/);
});

test('a green suite needs no key, and --test needs no file', async () => {
  const dir = project({ 'src/sum.js': WORKING });
  const { code, stdout } = await cli(['--test', 'node --test', '--json'], { cwd: dir });
  assert.deepEqual([code, JSON.parse(stdout).tasks[0].verdict], [0, 'passed']);
  assert.equal(git(dir, 'status', '--porcelain'), '');
});

test('the best step is kept as partial when later edits make things worse', async () => {
  const done = await run({ dir: project(OTHER_FAILURE), turns: [FIX, put('src/sum.js', 'broken (')] });
  expect(done, 'partial');
  assert.deepEqual(done.result.tests.after, { passed: 2, failed: 1, skipped: 0 });
  assert.match(read(done.out, 'job/fix.patch'), /let i = 0/);
});

test('giving up needs a person, and the attempt is kept apart from fixes', async () => {
  const done = await run({ turns: [put('src/idea.js', '1\n'), call('give_up', { reason: 'The test looks wrong.' })] });
  expect(done, 'needs-human');
  assert.match(done.result.reason, /looks wrong/);
  assert.ok(exists(done.out, 'job/attempt.patch') && !exists(done.out, 'job/fix.patch'));
});

test('an unsure review needs a person', async () => {
  const done = await run({ review: 'unsure', turns: [FIX] });
  expect(done, 'needs-human');
  assert.match(done.result.reason, /job\/attempt\.patch.*git apply/);
});

test('a failing verify command rejects the patch, and the model never learns of it', async () => {
  const dir = project({ 'job.yaml': 'test: node --test\nverify: ["false # unseen-check"]\n' });
  const launch = (_, out, options) => cli(['job.yaml', '--out', out], options);
  const done = await run({
    dir,
    launch,
    turns: [shell('cat job.yaml; git show HEAD:job.yaml; git log -p; git diff'), FIX],
  });
  expect(done, 'rejected');
  assert.doesNotMatch(done.sent, /unseen-check/);
});

test('a test that passes on a clean copy is flaky, and costs no request', async (t) => {
  const { port } = await listener(t, String);
  const dir = project({ 'test/sum.test.js': `${IMPORTS}test('luck', async () => assert.ok(${asks(port)} > 1));` });
  const done = await run({ dir, task: { ports: [port] } });
  expect(done, 'flaky');
  assert.equal(done.requests.length, 0);
});

test('a test that recovers by itself is not credited to a patch', async (t) => {
  const { port } = await listener(t, String);
  const dir = project({ 'test/sum.test.js': `${IMPORTS}test('luck', async () => assert.ok(${asks(port)} > 2));` });
  const done = await run({ dir, task: { ports: [port] }, turns: [FIX] });
  expect(done, 'flaky');
  assert.ok(done.result.reruns.failed === 2 && done.result.reruns.passed > 2);
  assert.ok(!exists(done.out, 'job/fix.patch'));
});

test('the wait for the model is used to rerun the failing tests', async () => {
  const done = await run({ turns: [FIX], latency: 4000 });
  expect(done, 'fixed');
  assert.ok(done.result.reruns.failed > 2 && done.result.reruns.passed === 0);
});

test('a slow suite runs whole twice, and once more when the first fix breaks another file', async () => {
  const slow = `${IMPORTS}import { sum } from '../src/sum.js';
test('slow', async () => { await new Promise((done) => setTimeout(done, 1100)); assert.equal(sum([0]), 0); });`;
  const dir = project({ 'test/slow.test.js': slow });
  const whole = (done) => phases(done).filter((phase) => !phase.includes('focused'));
  assert.deepEqual(whole(await run({ dir, turns: [FIX] })), ['baseline', 'verify']);

  const breaking = WORKING.replace('return total', 'return total || items.length');
  const done = await run({ dir, turns: [put('src/sum.js', breaking), put('src/sum.js', WORKING)] });
  expect(done, 'fixed');
});

test('a test that fails only beside the others is not flaky', async () => {
  const files = {
    'test/a.test.js': `${IMPORTS}import fs from 'node:fs';\ntest('litters', () => fs.writeFileSync('litter', ''));`,
    'test/sum.test.js': `${IMPORTS}import fs from 'node:fs';\ntest('is tidy', () => assert.ok(!fs.existsSync('litter')));`,
  };
  const done = await run({ dir: project(files), task: { test: 'node --test --test-concurrency=1' } });
  expect(done, 'not-fixed');
  assert.deepEqual(phases(done).slice(0, 3), ['baseline', 'confirm focused', 'confirm']);
});

test('an error in the environment names only what it mentions of all that was withheld, and costs no request', async () => {
  const dir = write(project(), { '.env': 'A=1' });
  const done = await run({
    dir,
    task: { test: 'echo No DATABASE_URL; no-such-runner' },
    env: { DATABASE_URL: 'x', OTHER: 'x' },
  });
  expect(done, 'error');
  assert.match(done.result.reason, /no-such-runner.*`passEnv` lets in: DATABASE_URL\.$/);
  assert.equal(done.requests.length, 0);
});

test('a failed setup is an error with its output', async () => {
  const done = await run({ task: { setup: ['echo Could not resolve host; exit 9'] } });
  expect(done, 'error');
  assert.match(done.result.reason, /exited with 9: Could not resolve host.*a source that it reaches/);
});

for (const [verdict, start, files] of [
  ['fixed', BROKEN, { 'src/sum.js': WORKING }],
  ['not-fixed', BROKEN, { 'src/sum.js': `${BROKEN}\n` }],
  [
    'needs-human',
    BROKEN,
    { 'src/sum.js': BROKEN.replace('let total', 'if (items[0] === 140) return 168;\nlet total') },
  ],
  ['rejected', BROKEN, { 'package.json': '{}' }],
  ['passed', WORKING, { 'src/sum.js': `${WORKING}\n` }],
]) {
  test(`verify judges a patch as ${verdict}, with no key`, async () => {
    const dir = project({ 'src/sum.js': start });
    const patch = `${write(folder(), { patch: git(write(dir, files), 'diff') })}/patch`;
    git(dir, 'checkout', '.');
    expect(
      await run({ dir, command: ['verify'], args: ['--patch', patch], env: { GEMINI_API_KEY: undefined } }),
      verdict,
    );
  });
}

test('verify does not take a spoiled key for none', async () => {
  const dir = project();
  const patch = `${write(folder(), { patch: git(write(dir, { 'src/sum.js': WORKING }), 'diff') })}/patch`;
  git(dir, 'checkout', '.');
  const done = await run({ dir, command: ['verify'], args: ['--patch', patch], env: { GEMINI_API_KEY: 'two words' } });
  expect(done, 'needs-human');
  assert.match(done.result.reason, /GEMINI_API_KEY holds a space/);
});
