// The Action's entry. GitHub installs and builds nothing, so this file uses only Node's own modules.
// A release carries the bundle; any other commit builds it here first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const bundle = new URL('../../dist/action.js', import.meta.url);
const seconds = Number(process.env.AGENT_RUN_BUILD_SECONDS) || 300;

/** All that the build sees of the environment: what npm needs to find its registry, and no input or token. */
const PASSED =
  /^(HOME|TMPDIR|(https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|npm_config_(registry|cafile|cache|userconfig))$/i;
const NOT_SOURCE = ['.git', 'node_modules', 'dist'].map((name) => path.join(root, name));

/** Builds in a temporary copy, since with `uses: ./` the Action's folder is the user's workspace. */
async function build(signal) {
  const copy = fs.mkdtempSync(path.join(process.env.RUNNER_TEMP || os.tmpdir(), 'agent-run-build-'));
  try {
    fs.cpSync(root, copy, { recursive: true, filter: (file) => !NOT_SOURCE.includes(file) });
    await run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], copy, signal);
    await run(process.execPath, ['.build/bundle.js'], copy, signal);
    // The entry comes last and at once, so that a bundle which is there is whole.
    const [built, dist] = [path.join(copy, 'dist'), path.join(root, 'dist')];
    fs.renameSync(path.join(built, 'action.js'), path.join(built, 'action.new'));
    fs.cpSync(built, dist, { recursive: true });
    fs.renameSync(path.join(dist, 'action.new'), bundle);
  } finally {
    fs.rmSync(copy, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function run(command, args, cwd, signal) {
  signal.throwIfAborted();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED.test(name)));
  // Only for this child: the PATH that the user's tests see stays as it is.
  env.PATH = `${path.dirname(process.execPath)}${path.delimiter}${process.env.PATH}`;
  const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (output = (output + chunk).slice(-3000)));

  const kill = () => process.kill(-child.pid, 'SIGKILL');
  signal.addEventListener('abort', kill);
  const [code] = await once(child, 'close').finally(() => signal.removeEventListener('abort', kill));
  signal.throwIfAborted();
  if (code !== 0) throw new Error(`${path.basename(command)} ${args[0]} ended with exit code ${code}.\n${output}`);
}

function fail(message) {
  console.log(`::error title=agent-run::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  process.exit(3);
}

if (process.platform === 'win32') fail('agent-run does not run on Windows. Use a Linux runner.');
if (!fs.existsSync(bundle)) {
  console.log('Building agent-run from source. A release tag starts without this step.');
  const stop = new AbortController();
  const timer = setTimeout(
    () => stop.abort(new Error(`it took more than ${seconds} s (AGENT_RUN_BUILD_SECONDS).`)),
    seconds * 1000,
  );
  const cancel = () => stop.abort(new Error('the job was cancelled.'));
  process.on('SIGINT', cancel).on('SIGTERM', cancel);
  await build(stop.signal).catch((error) => fail(`Cannot build agent-run: ${error.message}`));
  process.off('SIGINT', cancel).off('SIGTERM', cancel);
  clearTimeout(timer);
}
// In this same process, because GitHub signals only the entry process when a job is cancelled.
await import(bundle.href);
