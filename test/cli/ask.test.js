// Drives --ask through a real pseudo-terminal, which `script` provides.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '../../src/sandbox/quote.ts';
import { BASE_ENV, BIN, call, cli, expect, FIX, PROBE, PROBE_RAN, run, shell, until } from '../support/harness.js';

const [ENTER, ESC, SHIFT_TAB, CTRL_C] = ['\r', '\x1b', '\x1b[Z', '\x03'];

/** Runs a task in mode `default`. `person` gets `see(text)`, which waits for new output, and `type(keys)`. */
function attend(person, options) {
  const launch = async (file, out, { cwd, env }) => {
    const line = quote(
      process.execPath,
      BIN,
      file,
      '--out',
      out,
      '--ask',
      '--permission-mode',
      'default',
      '--concurrency',
      '2',
    );
    const terminal = spawn('script', ['-qefc', `exec ${line}`, '/dev/null'], {
      cwd,
      env: { ...BASE_ENV, ...env },
      timeout: 90_000,
    });
    const exited = once(terminal, 'close');
    let screen = '';
    let seen = 0;
    terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
    const see = async (text) => {
      await until(() => screen.includes(text, seen) || terminal.exitCode !== null);
      assert.ok(screen.includes(text, seen), `never saw ${text} in:\n${screen}`);
      return screen.slice(seen, (seen = screen.indexOf(text, seen) + text.length));
    };
    try {
      await person({ see, type: (keys) => terminal.stdin.write(keys) });
      const [code] = await exited;
      return { code, stdout: '', stderr: screen };
    } finally {
      terminal.kill();
    }
  };
  return run({ ...options, launch });
}

const decisionsOf = (done) =>
  done.events().flatMap(({ type, decision, stage }) => (type === 'permission' ? `${decision} ${stage}` : []));

test('each key does what the prompt says, and the run ends with the rules that it needed', async () => {
  const sly = shell('node -p 1 # \x1b[2K\rharmless');
  const turns = [
    [sly, shell('node -p 2')],
    PROBE,
    PROBE,
    call('ask_user', { question: 'Which way?' }),
    shell('node -p 3'),
    FIX,
  ];
  const done = await attend(
    async ({ see, type }) => {
      type(ENTER); // Typed before any prompt, so it must approve nothing.
      assert.match(await see('Mode: default'), /these 2 calls[^]*\\x1b\[2K\\rharmless[^]*node -p 2/);
      type(ESC);
      await see('(denied)');
      await see('Mode: default');
      type('a');
      await see('Which way?');
      await see('> ');
      type(`From zero${ENTER}`);
      await see('Mode: default');
      type(SHIFT_TAB);
      await see('Mode: accept-edit');
      type(ENTER);
    },
    { turns, task: { tools: { enable: ['ask_user'] } } },
  );
  expect(done, 'fixed');
  assert.deepEqual(decisionsOf(done), [
    'deny person',
    'deny person',
    'allow person',
    'allow person',
    'allow mode',
    'allow person',
    'allow mode',
  ]);
  assert.match(done.sent, PROBE_RAN);
  assert.match(done.sent, /From zero/);
  assert.match(done.stderr, /permissions:\s+allow:\s+- "node -p .*ran-.*"\s+- "node -p 3"\s*$/);
});

test('prompts of concurrent tasks queue, an edit is shown, and Ctrl+C cancels', async () => {
  const done = await attend(
    async ({ see, type }) => {
      assert.match(await see('Mode: default'), /replace[^]*src\/sum\.js[^]*let i = 0;/);
      await sleep(300);
      type(ESC);
      assert.doesNotMatch(await see('(denied)'), /wants to/);
      await see('Mode: default');
      type(CTRL_C);
    },
    { turns: () => FIX, task: { tasks: [{ name: 'a' }, { name: 'b' }] } },
  );
  assert.deepEqual([done.code, done.results.map(({ verdict }) => verdict)], [130, ['cancelled', 'cancelled']]);
});

test('--ask without a terminal is exit 2', async () => {
  const { code, stderr } = await cli(['--test', 'true', '--ask']);
  assert.equal(code, 2);
  assert.match(stderr, /needs a terminal/);
});
