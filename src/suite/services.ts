import { setTimeout as sleep } from 'node:timers/promises';
import { Capture } from '../sandbox/capture.ts';
import { runCommand } from '../sandbox/run-command.ts';
import type { Job, Sandbox } from '../sandbox/sandbox.ts';
import { formatDuration } from '../task/duration.ts';
import type { Service, Task } from '../task/task.ts';

const MAX_READY_MS = 120_000;
/** A service with no `ready` check gets this long to fail. */
const GRACE_MS = 200;

/** A service died or never became ready. The message ends with its output, which is neither redacted nor clipped. */
export class ServiceError extends Error {}

export interface Services {
  /** Names the first service that has ended since it was ready, with its output as in a `ServiceError`. */
  death(): Promise<string | undefined>;
  stop(): Promise<void>;
}

interface Started {
  job: Job;
  /** Its exit code once it has ended. A command that forks a daemon and returns 0 is still a living service. */
  ending: () => Promise<number | undefined>;
  describe: (problem: string) => string;
}

/** Starts the task's services in order, each once the one before it is ready. */
export async function startServices(sandbox: Sandbox, task: Task, signal?: AbortSignal): Promise<Services> {
  const started: Started[] = [];
  /** Those that must go on running. One that only prepares something has ended by the time that it is ready. */
  const living: Started[] = [];
  async function stop(): Promise<void> {
    await Promise.allSettled(started.splice(0).map(({ job }) => job.kill()));
  }
  async function death(): Promise<string | undefined> {
    for (const { ending, describe } of living) {
      const code = await ending();
      if (code !== undefined) return describe(`ended with exit code ${code} after it was ready.`);
    }
    return undefined;
  }

  try {
    for (const { run, ready } of task.services) {
      const service = start(sandbox, run, signal);
      started.push(service);
      const problem = await waitUntilReady(
        sandbox,
        service,
        ready,
        Math.min(MAX_READY_MS, task.limits.command),
        signal,
      );
      if (problem) throw new ServiceError(service.describe(problem));
      if ((await service.ending()) !== 0) living.push(service);
    }
  } catch (error) {
    await stop();
    signal?.throwIfAborted();
    throw error;
  }
  return { death, stop };
}

function start(sandbox: Sandbox, command: string, signal?: AbortSignal): Started {
  const output = new Capture();
  const keep = (chunk: Buffer): void => output.write(chunk);
  const job = sandbox.spawn(command, { signal, onStdout: keep, onStderr: keep });
  let code: number | undefined;
  job.exited.then((exit) => (code = exit.code)).catch(() => {});
  return {
    job,
    ending: async () => (code === 0 && (await job.processes()).length > 0 ? undefined : code),
    describe: (problem) => `The service \`${command}\` ${problem}\n${output.text()}`.trimEnd(),
  };
}

/** Resolves with what went wrong, if anything did. */
async function waitUntilReady(
  sandbox: Sandbox,
  { job, ending }: Started,
  ready: Service['ready'],
  limit: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const pause = (ms: number): Promise<unknown> => sleep(ms, undefined, { signal });
  const death = (code?: number): string | undefined =>
    code === undefined ? undefined : `ended with exit code ${code} before it was ready.`;

  if (!ready) {
    await Promise.race([job.exited.catch(() => {}), pause(GRACE_MS)]);
    return death(await ending());
  }
  const deadline = Date.now() + limit;
  for (let wait = 20; ; wait = Math.min(wait * 1.3, 500)) {
    const check = await runCommand(sandbox, ready, { signal, timeout: Math.max(deadline - Date.now(), 1000) });
    const code = await ending();
    if (check.code === 0 && !code) return undefined;
    if (code !== undefined) return death(code);
    if (Date.now() >= deadline) {
      const said = check.output.trim() && `\n${check.output.trim()}`;
      return `was not ready after ${formatDuration(limit)}: \`${ready}\` gave exit code ${check.code}.${said}`;
    }
    await pause(wait);
  }
}
