import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import type { Environment } from '../task/task.ts';
import { SEALED, SUPERVISOR } from './supervisor-script.ts';

const PATIENCE_MS = 1000;

export interface Launch {
  /** The command that runs what follows it in isolation, ending in `bash`. */
  command: string[];
  /** The variables of that command, not of jobs. */
  env: Environment;
  /** The folder for the jobs' named pipes, as the sandbox sees it. */
  pipes: string;
  /** Where to put the supervisor's own copy of bash; absent where jobs are not contained anyway. */
  sealAt?: string;
  /** Gives up on starting. */
  signal: AbortSignal;
}

/** The runner's end of the line to a sandbox's first process. */
export interface Supervisor {
  /** The host's id of the process that was launched. */
  readonly pid: number;
  readonly pipes: string;
  readonly isAlive: boolean;
  /** Gives a new id, and sends its events to the listener. The event `ended` says that the sandbox has. */
  listen(listener: (event: string, value: string) => void): { id: string; stop(): void };
  send(request: string): void;
  close(): Promise<void>;
}

/** Rejects, with what the launcher printed, when the sandbox does not come up. */
export async function startSupervisor({ command, env, pipes, sealAt, signal }: Launch): Promise<Supervisor> {
  signal.throwIfAborted();
  // Ids must differ from those of any other sandbox whose processes this one can see.
  const family = String(randomInt(1e8, 1e9));
  const script = [SUPERVISOR, 'agent-run', pipes, family];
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
  const ended = child.then((result) => {
    isAlive = false;
    for (const listener of listeners.values()) listener('ended', '');
    return result;
  });
  const lines = createInterface(child.stdout).on('line', (line) => {
    const [, event = '', id = '', value = ''] = /^(\w+) (\d+) ?(.*)/s.exec(line) ?? [];
    listeners.get(id)?.(event, value);
  });
  const send = (request: string): void => void (child.stdin.writable && child.stdin.write(`${request}\0`));
  child.stdin.on('error', () => {});

  async function close(): Promise<void> {
    child.stdin.end();
    await Promise.race([ended, setTimeout(PATIENCE_MS, undefined, { ref: false })]);
    if (isAlive) child.kill('SIGKILL');
  }

  send('echo ready >&3');
  signal.addEventListener('abort', close);
  const failure = await Promise.race([ended, once(lines, 'line').then(() => undefined)]);
  signal.removeEventListener('abort', close);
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
    close,
  };
}
