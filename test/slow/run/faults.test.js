import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {
  BROKEN,
  cli,
  exists,
  expect,
  FIX,
  folder,
  git,
  project,
  put,
  read,
  run,
  shell,
  until,
  WORKING,
  write,
} from '../../support/harness.js';

const TWO = { tasks: [{ name: 'a', prompt: 'task-a' }, { name: 'b' }] };

for (const [signal, code] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
]) {
  test(`${signal} cancels running and waiting tasks, and leaves whole reports`, async () => {
    const during = (child, model) => until(() => model.requests.length > 0).then(() => child.kill(signal));
    const done = await run({ task: TWO, args: ['--concurrency', '1'], turns: [shell('sleep 100')], during });
    expect(done, 'cancelled', code);
    assert.equal(done.results[1].verdict, 'cancelled');
    assert.match(read(done.out, 'junit.xml'), /<\/testsuites>/);
  });
}

test('SIGKILL leaves a log that can be read', async () => {
  const during = (child, model) => until(() => model.requests.length > 0).then(() => child.kill('SIGKILL'));
  const done = await run({ fault: () => 'hang', during });
  assert.match((await cli(['show', `${done.out}/job/events.jsonl`])).stdout, /killed/);
});

test('a task that cannot write its record does not take another down', async () => {
  const out = `${folder()}/out`;
  const turns = (_, { raw }) => {
    // Writes to /dev/full fail as they do on a full disk.
    if (raw.includes('task-a')) {
      fs.rmSync(`${out}/a/events.jsonl`);
      fs.symlinkSync('/dev/full', `${out}/a/events.jsonl`);
    }
    return FIX;
  };
  const done = await run({ task: TWO, out, turns });
  assert.deepEqual([done.results.map(({ verdict }) => verdict), done.code], [['error', 'fixed'], 3]);
  assert.match(done.results[0].reason, /no space left/);
});

test('a fix that is no longer one leaves no stale patch', async () => {
  const first = await run({ turns: [FIX] });
  write(first.out, { 'job/mine.txt': 'kept' });
  await run({ dir: first.dir, out: first.out });
  assert.deepEqual([exists(first.out, 'job/fix.patch'), read(first.out, 'job/mine.txt')], [false, 'kept']);
});

test('--apply applies the same patch of two tasks once', async () => {
  const done = await run({ task: TWO, args: ['--apply'], turns: [FIX] });
  assert.deepEqual([done.code, read(done.dir, 'src/sum.js')], [0, WORKING]);
});

test('--apply applies nothing when two patches conflict', async () => {
  const turns = (_, { raw }) =>
    raw.includes('task-a') ? [put('src/new.js', '\n'), FIX] : put('src/sum.js', WORKING.replace('i++', '++i'));
  const done = await run({ task: TWO, args: ['--apply'], turns });
  assert.deepEqual([done.code, read(done.dir, 'src/sum.js'), git(done.dir, 'status', '--porcelain')], [3, BROKEN, '']);
  assert.match(done.stderr, /No patch was applied/);
});

test('secrets that a task lets in reach neither the model nor any output', async () => {
  const dir = write(project(), { '.env.test': 'API_TOKEN=tok-55d1c0ffee\nPORT=3000\n' });
  const task = { passEnv: ['DB', 'DEBUG'], passFiles: ['.env.test'] };
  const env = { DB: 'postgres://app:pw-8c2f71ab@db/x', DEBUG: 'true' };
  const done = await run({
    dir,
    task,
    env,
    turns: [shell('echo $DB "debug=$DEBUG"; echo ${DB#*app:}; source .env.test; echo $API_TOKEN port=$PORT'), FIX],
  });
  assert.match(done.sent, /debug=true.*port=3000/);
  assert.doesNotMatch(done.everything, /pw-8c2f71ab|tok-55d1c0ffee/);
});

for (const args of [
  ['--shard', '3/2'],
  ['--concurrency', '0'],
  ['--max-cost', 'lots'],
  ['--aply'],
  ['--out', '.'],
  ['--model'],
]) {
  test(`${args.join(' ')} is refused before anything runs, with one JSON document`, async () => {
    const { code, stdout, stderr } = await cli(['--json', '--test', 'true', ...args], { cwd: folder() });
    assert.deepEqual([code, JSON.parse(stdout).tasks], [2, []]);
    assert.ok(stderr.includes(args[0].slice(2)) && !stderr.includes('    at '), stderr);
  });
}

test('shards differ in size by at most one, and cover each task once', async () => {
  const scenario = { dir: project(), task: { test: 'true', tasks: [...'edcba'].map((name) => ({ name })) } };
  const names = async (shard) =>
    (await run({ ...scenario, args: ['--shard', shard] })).results.map(({ name }) => name).join('');
  assert.deepEqual([await names('1/2'), await names('2/2'), await names('6/6')], ['ace', 'bd', '']);
});
