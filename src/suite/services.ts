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

/** Starts the task's services in order, each once the one before it is ready. */
export async function startServices(
  sandbox: Sandbox,
  task: Task,
  signal?: AbortSignal,
): Promise<{ stop(): Promise<void> }> {
  const jobs: Job[] = [];
  async function stop(): Promise<void> {
    await Promise.allSettled(jobs.splice(0).map((job) => job.kill()));
  }

  try {
    for (const service of task.services) {
      const output = new Capture();
      const keep = (chunk: Buffer): void => output.write(chunk);
      const job = sandbox.spawn(service.run, { signal, onStdout: keep, onStderr: keep });
      jobs.push(job);
      const problem = await waitUntilReady(sandbox, service, job, Math.min(MAX_READY_MS, task.limits.command), signal);
      if (problem) throw new ServiceError(`The service \`${service.run}\` ${problem}\n${output.text()}`.trimEnd());
    }
  } catch (error) {
    await stop();
    signal?.throwIfAborted();
    throw error;
  }
  return { stop };
}

/** Resolves with what went wrong, if anything did. */
async function waitUntilReady(
  sandbox: Sandbox,
  { ready }: Service,
  job: Job,
  limit: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  let code: number | undefined;
  const exited = job.exited.then((exit) => (code = exit.code)).catch(() => {});
  const pause = (ms: number): Promise<unknown> => sleep(ms, undefined, { signal });
  /** A command that forks a daemon and returns 0 is still a living service. */
  async function death(): Promise<string | undefined> {
    if (code === undefined || (code === 0 && (await job.processes()).length > 0)) return undefined;
    return `ended with exit code ${code} before it was ready.`;
  }

  if (!ready) {
    await Promise.race([exited, pause(GRACE_MS)]);
    return death();
  }
  const deadline = Date.now() + limit;
  for (let wait = 20; ; wait = Math.min(wait * 1.3, 500)) {
    const check = await runCommand(sandbox, ready, { signal, timeout: Math.max(deadline - Date.now(), 1000) });
    if (check.code === 0 && !code) return undefined;
    const died = await death();
    if (died) return died;
    if (Date.now() >= deadline) {
      const said = check.output.trim() && `\n${check.output.trim()}`;
      return `was not ready after ${formatDuration(limit)}: \`${ready}\` gave exit code ${check.code}.${said}`;
    }
    await pause(wait);
  }
}
