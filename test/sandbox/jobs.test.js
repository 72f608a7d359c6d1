import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import test from 'node:test';
import * as fc from 'fast-check';
import { quote } from '../../src/sandbox/quote.ts';
import { runCommand } from '../../src/sandbox/run-command.ts';
import { folder, sandboxOf, sh, sleeper, until } from '../support/sandbox.js';

test('bash reads back any quoted words', async () => {
  const word = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.constantFrom('~', '\n', 'a=b', "'", '{a,b}'));
  const words = (await fc.sample(word, { seed: 1, numRuns: 500 })).filter((each) => !each.includes('\0'));
  const printed = execFileSync('bash', ['--norc', '-c', `printf '%s\\0' ${quote(...words)}`], { encoding: 'utf8' });
  assert.deepEqual(printed.split('\0').slice(0, -1), words);
});

test('a job gets its folder, its variables, default signals and no stray descriptor', async (t) => {
  const sandbox = await sandboxOf(t, folder({ 'a b/x': '' }), { fields: { env: { OWN: "it's $HOME" } } });
  assert.equal(await sh(sandbox, 'ls; echo "$OWN $MORE"', { cwd: 'a b', env: { MORE: '1' } }), "x\nit's $HOME 1");
  assert.match(await sh(sandbox, 'grep SigIgn /proc/self/status'), /\t0+$/);
  assert.equal(await sh(sandbox, 'ls /proc/self/fd'), '0\n1\n2\n3');
  assert.equal((await runCommand(sandbox, 'kill -INT $$')).code, 130);
  assert.match((await runCommand(sandbox, 'true', { cwd: 'missing' })).stderr, /missing: No such folder/);
  assert.match((await runCommand(sandbox, 'echo \0')).stderr, /NUL/);
});

test('a variable that bash does not take leaves the others set', async (t) => {
  const sandbox = await sandboxOf(t, folder({ x: '' }));
  assert.equal(
    await sh(sandbox, 'printenv spring.profile UID Z', { env: { 'spring.profile': 'a', UID: '5', Z: 'b' } }),
    'a\n5\nb',
  );
});

test('input can be written while a job runs', async (t) => {
  const sandbox = await sandboxOf(t, folder({ x: '' }));
  let output = '';
  const job = sandbox.spawn('read a; read b; echo $a$b', { input: 'open', onStdout: (chunk) => (output += chunk) });
  job.write('1\n');
  job.write('2\n');
  assert.deepEqual([await job.exited, output], [{ code: 0, timedOut: false }, '12\n']);
  assert.equal((await runCommand(sandbox, 'exit 3', { input: Buffer.alloc(1e6) })).code, 3);
});

test("a job's background processes are its own, and go on being heard", async (t) => {
  const sandbox = await sandboxOf(t, folder({ x: '' }));
  const [mine, other] = [sleeper(), sleeper()];
  let output = '';
  const late = `(until [ -e go ]; do sleep 0.02; done; echo late; exec env -i setsid ${mine.command}) &`;
  const job = sandbox.spawn(late, { onStdout: (chunk) => (output += chunk) });
  await job.exited;
  await sh(sandbox, `touch go; ${other.command} &`);
  await until(() => output === 'late\n' && mine.alive());
  assert.equal(await sh(sandbox, `xargs -0 </proc/${await job.processes()}/cmdline`), mine.command);
  await job.kill();
  assert.deepEqual([await job.processes(), mine.alive(), other.alive()], [[], false, true]);
});

test('an abort, a closing sandbox and a killed parent each end the wait', async (t) => {
  const sandbox = await sandboxOf(t, folder({ x: '' }));
  const stop = new AbortController();
  const aborted = sandbox.spawn('sleep 30', { signal: stop.signal });
  stop.abort(new Error('enough'));
  await assert.rejects(aborted.exited, /enough/);
  assert.deepEqual(await aborted.processes(), []);
  assert.equal((await runCommand(sandbox, 'kill -KILL $PPID; exit 0')).code, 137);

  const running = sandbox.spawn('sleep 30');
  await running.pid;
  await Promise.all([sandbox.close(), sandbox.close()]);
  assert.equal((await running.exited).code, 137);
  await assert.rejects(sandbox.spawn('true').exited, /has ended/);
});

test("a job has no way to the supervisor's descriptors", async (t) => {
  const sandbox = await sandboxOf(t, folder({ x: '' }));
  assert.equal(
    await sh(sandbox, 'for pid in 1 $PPID; do readlink /proc/$pid/fd/3 || echo closed; done'),
    'closed\nclosed',
  );
});

test('many jobs at once keep their output apart, and leak no descriptor', async (t) => {
  // This back end opens no spare sandbox, whose descriptors would be counted too.
  const sandbox = await sandboxOf(t, folder({ x: '' }), { fields: { sandbox: 'none' } });
  const before = readdirSync('/proc/self/fd').length;
  const numbers = Array.from({ length: 40 }, (_, index) => String(index));
  assert.deepEqual(await Promise.all(numbers.map((number) => sh(sandbox, `echo ${number}`))), numbers);
  assert.ok(readdirSync('/proc/self/fd').length <= before);
});

test('what is no plain file, or is too large, is refused by name', async (t) => {
  const sandbox = await sandboxOf(t, folder({ 'dir/five': '12345' }), { fields: { env: { PATH: '/nowhere' } } });
  await sh(sandbox, 'PATH=/usr/bin:/bin; mkfifo pipe; chmod 444 dir/five');
  await assert.rejects(sandbox.read('missing'), { code: 'ENOENT', message: 'missing does not exist.' });
  await assert.rejects(sandbox.read('dir'), /dir is a folder/);
  await assert.rejects(sandbox.read('pipe'), /not a regular file/);
  await assert.rejects(sandbox.write('pipe', ''), /not a regular file/);
  await assert.rejects(sandbox.read('dir/five', 4), /larger than 4 bytes/);
  await assert.rejects(sandbox.write('/usr/new', ''), /cannot be written: Read-only/);
  await sandbox.write('dir/five', '');
  assert.equal(await sh(sandbox, '/usr/bin/stat -c %a:%s dir/five'), '444:0');
});
