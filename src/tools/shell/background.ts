import type { Job } from '../../sandbox/sandbox.ts';
import type { ToolContext } from '../tool.ts';
import { serveControl } from './control.ts';
import type { Log } from './log.ts';

const DEFAULT_LINES = 100;

/** A command that left processes running. */
export interface BackgroundCommand {
  command: string;
  job: Job;
  log: Log;
  takesInput: boolean;
  /** Makes its output fit to read. */
  clean: (text: string) => string;
  /** Every id by which it has been shown, so that its log can be read after it has ended. */
  pids: number[];
  exitCode?: number;
}

/** One task's background commands, for the model's tools and for `agent-run shells` alike. */
export class Background {
  readonly #commands: BackgroundCommand[] = [];
  #closeControl?: Promise<(() => Promise<void>) | undefined>;

  constructor(private readonly context: ToolContext) {}

  /** Keeps a command if it still runs or has left processes running, and gives their ids. */
  async adopt(started: Omit<BackgroundCommand, 'pids'>, isRunning: boolean): Promise<number[]> {
    const entry: BackgroundCommand = { ...started, pids: isRunning ? [await started.job.pid] : [] };
    if (isRunning) started.job.exited.then(({ code }) => (entry.exitCode = code)).catch(() => {});
    await livingPids(entry);
    if (entry.pids.length === 0) return [];
    this.#commands.push(entry);
    this.#closeControl ??= serveControl(this, this.context).catch(
      (error: unknown) => void this.context.note(`agent-run shells cannot reach this task: ${String(error)}`),
    );
    await this.#closeControl;
    return entry.pids;
  }

  async list(): Promise<string> {
    const lines = await Promise.all(
      this.#commands.map(async (entry) => {
        const living = await livingPids(entry);
        const ended = entry.exitCode === undefined ? 'ended' : `ended with exit code ${entry.exitCode}`;
        const state = living.length > 0 ? `${living.join(', ')} running` : `${entry.pids[0]} ${ended}`;
        return `PID ${state}: ${entry.command}`;
      }),
    );
    return lines.join('\n') || 'There are no background processes.';
  }

  async read(pid: number, lines = DEFAULT_LINES): Promise<string> {
    const { log, clean } = await this.find(pid);
    // Redacted first, since a secret may span lines.
    const all = this.context.redact(clean(log.text())).replace(/\n$/, '').split('\n');
    const shown = all.slice(-Math.max(1, lines));
    const header = shown.length < all.length ? `[The last ${shown.length} of ${all.length} lines.]\n` : '';
    return header + shown.join('\n') || '[No output yet.]';
  }

  async stop(pid: number): Promise<string> {
    const entry = await this.find(pid);
    const living = await livingPids(entry);
    if (living.length === 0) return `PID ${pid} has already ended.`;
    await entry.job.kill();
    return `Stopped PID ${living.join(', ')}: ${entry.command}`;
  }

  /** Only processes that the model's commands started can be named. */
  async find(pid: number): Promise<Readonly<BackgroundCommand>> {
    await Promise.all(this.#commands.map(livingPids));
    const entry = this.#commands.findLast(({ pids }) => pids.includes(pid));
    if (!entry) throw new Error(`No background process has PID ${pid}.\n${await this.list()}`);
    return entry;
  }

  /** Their logs stay readable. */
  async stopAll(): Promise<void> {
    await Promise.allSettled(this.#commands.map(({ job }) => job.kill()));
  }

  async close(): Promise<void> {
    await Promise.allSettled([(await this.#closeControl)?.(), this.stopAll()]);
  }
}

async function livingPids(entry: BackgroundCommand): Promise<number[]> {
  const living = await entry.job.processes();
  entry.pids = [...new Set([...entry.pids, ...living])];
  return living;
}
