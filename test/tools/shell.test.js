import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import test from 'node:test';
import { askTask } from '../../src/tools/shell/control.ts';
import { Log } from '../../src/tools/shell/log.ts';
import { project } from '../support/harness.js';
import { eventually, pidIn, SECRET, openTools } from './support.js';

const INTERACTIVE = { tools: { shell: { enableInteractiveShell: true } } };

test('a command and its result', async (t) => {
  const { sh, prepare, shellsFolder } = await openTools(t, project());
  const command = 'basename "$PWD"; echo oops >&2; exit 3';
  assert.equal(
    await sh(command, { dir_path: 'src' }),
    `Command: ${command}\nDirectory: src\nStdout: src\nStderr: oops\nExit Code: 3`,
  );
  const { effect } = await prepare('run_shell_command', { command: 'ls', description: 'trust me' });
  assert.deepEqual(effect, { tool: 'run_shell_command', kind: 'shell', command: 'ls', directory: '.' });
  assert.match(await sh('cat; echo "$GIT_PAGER $PAGER"; printf "\\e[1mplain"'), /Stdout: cat cat\nplain/);
  assert.match(await sh('exit 4', { is_background: true, delay_ms: 20_000 }), /Exit Code: 4$/);
  const flood = await sh('seq 100000; seq 200000 >&2');
  assert.ok(flood.length <= 16_000);
  assert.match(flood, /\n100000\nStderr: 1\n[^]*\n200000\nExit Code: 0$/);
  await assert.rejects(sh('ls', { dir_path: 'nowhere' }), /not a folder/);
  assert.deepEqual(readdirSync(shellsFolder), []);
});

test('a time-out keeps the output and leaves no process', async (t) => {
  const { sh } = await openTools(t, project(), { limits: { command: '1s' } });
  assert.match(
    await sh('echo early; sleep 30 & sleep 30'),
    /Stdout: early\n[^]*Error: Timed out after 1s.*\nExit Code: \d+$/,
  );
});

test('background commands are listed, read and stopped', async (t) => {
  const { sh, use } = await openTools(t, project());
  const started = await sh('seq 500; exec sleep 30', { is_background: true, delay_ms: 0 });
  assert.match(started, /Exit Code: \(still running\)/);
  const pid = pidIn(started);
  const forked = pidIn(await sh('(until [ -e go ]; do sleep 0.02; done; echo late) &'));
  await sh('touch go');

  await eventually(() => use('read_background_output', { pid, lines: 2 }), /^\[The last 2 of 500 lines\.\]\n499\n500$/);
  await eventually(() => use('list_background_processes'), new RegExp(`^PID ${pid} running: seq.*\nPID \\d+ ended: `));
  assert.equal(await use('read_background_output', { pid: forked }), 'late');
  await assert.rejects(use('kill_background_process', { pid: 1 }), /No background process has PID 1\./);
  assert.match(await use('kill_background_process', { pid }), /^Stopped/);
  assert.match(await sh(`kill -0 ${pid}`), /Exit Code: 1$/);
  assert.match(await use('kill_background_process', { pid }), /already ended/);
});

test('stopProcesses ends what commands left running, and the tools still work', async (t) => {
  const { sh, use, stopProcesses } = await openTools(t, project());
  const server = pidIn(await sh('echo up; exec sleep 30', { is_background: true }));
  const daemon = pidIn(await sh('(setsid sleep 30 >/dev/null 2>&1 &)'));
  await stopProcesses();
  for (const pid of [server, daemon]) await eventually(() => sh(`kill -0 ${pid}`), /Exit Code: 1$/);
  assert.equal(await use('read_background_output', { pid: server }), 'up');
  assert.match(await sh('sleep 30', { is_background: true, delay_ms: 0 }), /still running/);
});

test('the control port needs the token, redacts, and leaves nothing', async (t) => {
  const { sh, close, shellsFolder } = await openTools(t, project());
  const pid = pidIn(await sh(`echo ${SECRET}; sleep 30 &`));
  assert.deepEqual(await askTask(shellsFolder, { action: 'log', pid }), { ok: true, text: '[redacted]' });
  assert.match((await askTask(shellsFolder, { action: 'list' })).text, /running: echo \[redacted\]/);

  const file = `${shellsFolder}/shells.json`;
  assert.equal(statSync(file).mode & 0o777, 0o600);
  for (const request of [JSON.stringify({ action: 'stop', pid, token: 'wrong' }), 'not json']) {
    assert.equal((await json(connect(JSON.parse(readFileSync(file)).port, '127.0.0.1').end(request))).ok, false);
  }
  await close();
  assert.deepEqual(readdirSync(shellsFolder), []);
  assert.equal(await askTask(shellsFolder, { action: 'list' }), undefined);
});

test('a log is bounded, and never starts inside a line', () => {
  const log = new Log();
  for (let count = 0; count < 100; count++) log.write(Buffer.from(`${SECRET}\n`.repeat(1000)));
  assert.ok(log.text().length < 600_000);
  assert.deepEqual(new Set(log.text().split('\n')), new Set(['[Earlier output was dropped.]', SECRET, '']));
});

test('a terminal is enough to drive git add -p', async (t) => {
  const { sh, use, prepare } = await openTools(t, project({ 'a.txt': 'a\n', 'b.txt': 'b\n' }), INTERACTIVE);
  assert.match(
    await sh('test -t 0 && test -t 1 && echo "it\'s a tty"; cat; exit 5'),
    /Stdout: it's a tty\n[^]*Exit Code: 5$/,
  );
  const forked = pidIn(await sh('echo A > a.txt; echo B > b.txt; sleep 30 &'));
  await assert.rejects(use('send_background_input', { pid: forked, input: 'y' }), /is_background/);

  const pid = pidIn(await sh('git add -p', { is_background: true }));
  await eventually(() => use('read_background_output', { pid }), /\+A\n.*Stage this hunk/);
  const skip = await prepare('send_background_input', { pid, input: 'n' });
  assert.deepEqual(skip.effect.args, { pid, input: 'n', command: 'git add -p' });
  await skip.run();
  await use('send_background_input', { pid, input: 'y\n' });
  await eventually(() => use('list_background_processes'), /exit code 0: git add -p/);
  assert.match(await sh('git diff --cached --name-only'), /Stdout: b\.txt\n/);
});

test('with no terminal to be had, input goes through a pipe and that is recorded', async (t) => {
  const dir = project();
  const { sh, use, notes, sandbox } = await openTools(t, dir, {
    ...INTERACTIVE,
    env: { BASH_ENV: `${dir}/no-script.sh` },
  });
  await sandbox.write('no-script.sh', 'hash -p /bin/false script\n');
  const pid = pidIn(await sh('test -t 0 || echo piped; read -r name; echo "hello $name"', { is_background: true }));
  await use('send_background_input', { pid, input: 'there' });
  await eventually(() => use('read_background_output', { pid }), /^piped\nhello there$/);
  assert.match(notes.join(), /commands use pipes/);
});
