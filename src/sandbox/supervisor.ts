import { randomInt } from 'node:crypto';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import type { Environment } from '../task/task.ts';
import SUPERVISOR from './supervisor.sh' with { type: 'text' };
import { deferred, settlesWithin } from './waiting.ts';
import { SYSTEM_PATH } from './system-path.ts';

const PATIENCE_MS = 1000;
/**
 * Runs the supervisor from a copy of bash that nobody may read. Linux then lets no job trace it or open its
 * descriptors through /proc, so that no job can forge an exit code. The name also spares it a `pkill bash`.
 */
const SEALED = `PATH=${SYSTEM_PATH}:$PATH install -m 111 "$BASH" "$0" && exec "$0" --norc -c "$@" "$BASH"`;

export interface Launch {
  /** The command that runs what follows it in isolation, ending in `bash`. */
  command: string[];
  /** The variables of that command, not of jobs. */
  env: Environment;
  /** The folder for the jobs' named pipes, as the sandbox sees it. */
  pipes: string;
  /** Where to put the supervisor's own copy of bash; absent where jobs are not contained anyway. */
  sealAt?: string;
  /** Ends the sandbox, started or not, within a second. */
  signal: AbortSignal;
}

/** The runner's connection to a sandbox's first process, `supervisor.sh`. */
export interface Supervisor {
  /** The host's id of the process that was launched. */
  readonly pid: number;
  readonly pipes: string;
  readonly isAlive: boolean;
  /** Gives a new id, and sends its events to the listener. The event `ended` says that the sandbox has. */
  listen: (listener: (event: string, value: string) => void) => { id: string; stop: () => void };
  send: (request: string) => void;
  /** Ends every job. */
  stop: () => Promise<void>;
  /** Also waits for the launcher, which takes longer: Linux flushes the disk when it unmounts an overlay. */
  close: () => Promise<void>;
}

/** Rejects, with what the launcher printed, when the sandbox does not come up. */
export async function startSupervisor({ command, env, pipes, sealAt, signal }: Launch): Promise<Supervisor> {
  signal.throwIfAborted();
  // Ids must differ from those of any other sandbox whose processes this one can see.
  const family = String(randomInt(1e8, 1e9));
  const script = [SUPERVISOR, 'agent-run', pipes, family, SYSTEM_PATH];
  const [file, ...args] = [...command, '--norc', '-c', ...(sealAt ? [SEALED, sealAt, ...script] : script)];
  // Detached, so that Ctrl-C reaches only the runner, which then ends things in order.
  const child = execa(file!, args, {
    env,
    extendEnv: false,
    cwd: '/',
    detached: true,
    reject: false,
    buffer: { stdout: false, stderr: true },
  });

  const listeners = new Map<string, (event: string, value: string) => void>();
  let count = 0;
  let isAlive = true;
  const said = { ready: deferred<void>(), stopped: deferred<void>() };
  createInterface(child.stdout).on('line', (line) => {
    if (line === 'ready' || line === 'stopped') return said[line].resolve();
    const [, event = '', id = '', value = ''] = /^(\w+) (\d+) ?(.*)/s.exec(line) ?? [];
    listeners.get(id)?.(event, value);
  });
  const stopped = Promise.race([said.stopped.promise, child]).then(() => {
    isAlive = false;
    for (const listener of listeners.values()) listener('ended', '');
  });
  const send = (request: string): void => void (child.stdin.writable && child.stdin.write(`${request}\0`));
  child.stdin.on('error', () => {});

  async function endAnd(done: Promise<unknown>): Promise<void> {
    child.stdin.end();
    if (!(await settlesWithin(done, PATIENCE_MS))) child.kill('SIGKILL');
  }
  const stop = (): Promise<void> => endAnd(stopped);
  const hurried = deferred<Promise<void>>();
  const hurry = (): void => hurried.resolve(endAnd(child));
  signal.addEventListener('abort', hurry);
  void child.then(() => signal.removeEventListener('abort', hurry));

  send('echo ready >&3');
  const failure = await Promise.race([child, said.ready.promise]);
  if (failure) throw new Error(failure.stderr?.trim() || failure.originalMessage || `${file} ended at once.`);

  return {
    pid: child.pid!,
    pipes,
    get isAlive() {
      return isAlive;
    },
    listen(listener) {
      const id = `${family}${count++}`;
      listeners.set(id, listener);
      return { id, stop: () => listeners.delete(id) };
    },
    send,
    stop,
    close: async () => void (await Promise.all([stop(), Promise.race([child, hurried.promise])])),
  };
}
