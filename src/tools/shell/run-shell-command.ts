import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { Capture, clip } from '../../sandbox/capture.ts';
import { agentVariables } from '../../sandbox/environment.ts';
import type { Exit, Job } from '../../sandbox/sandbox.ts';
import { formatDuration } from '../../task/duration.ts';
import { defineTool } from '../define-tool.ts';
import { locate, type Place, revisit } from '../files/place.ts';
import type { Tool, ToolContext, ToolOutput } from '../tool.ts';
import type { Background } from './background.ts';
import { Log } from './log.ts';
import { Terminal } from './terminal.ts';

/** Together they stay under the length at which `agent/calls.ts` clips a result, so that no field is lost. */
const OUTPUT_CHARS = 14_800;
const COMMAND_CHARS = 500;
const MAX_PIDS = 20;
const DEFAULT_DELAY_MS = 300;
/** Linux takes at most 128 KB in one argument. */
const MAX_COMMAND_BYTES = 100_000;

export function runShellCommand(context: ToolContext, background: Background): Tool {
  const terminal = context.task.tools.shell.enableInteractiveShell ? new Terminal(context) : undefined;

  /** `delay` is set for a background command: how long to wait for its first output. */
  async function run(command: string, folder: Place, delay?: number): Promise<ToolOutput> {
    if ((await revisit(context, folder)).kind !== 'folder') {
      throw new Error(`dir_path ${folder.shown} is not a folder. Leave it out to run in the working folder.`);
    }
    const inBackground = delay !== undefined;
    const takesInput = inBackground && terminal !== undefined;
    const clean = terminal?.clean ?? stripVTControlCharacters;
    const log = new Log();
    let streams: Record<'stdout' | 'stderr', Capture> | undefined = { stdout: new Capture(), stderr: new Capture() };
    const into = (name: 'stdout' | 'stderr') => (chunk: Buffer) => {
      streams?.[name].write(chunk);
      log.write(chunk);
    };
    const job = context.sandbox.spawn((await terminal?.wrap(command)) ?? command, {
      cwd: folder.absolute,
      env: agentVariables(context.task),
      input: takesInput ? 'open' : undefined,
      timeout: inBackground ? undefined : context.task.limits.command,
      signal: context.signal,
      onStdout: into('stdout'),
      onStderr: into('stderr'),
    });
    const exit = await (inBackground ? exitWithin(job, delay) : job.exited);
    const pids = await background.adopt({ command, job, log, takesInput: takesInput && !exit, clean }, !exit);

    const shown = (stream: Capture): string => context.redact(clean(stream.text())).trimEnd();
    const [stdout, stderr] = [shown(streams.stdout), shown(streams.stderr)];
    // From here on only the log grows.
    streams = undefined;
    const limit = formatDuration(context.task.limits.command);
    const roomBeside = (other: string): number => Math.max(OUTPUT_CHARS / 2, OUTPUT_CHARS - other.length);
    // Gemini CLI's fields.
    const lines = [
      `Command: ${clip(context.redact(command), COMMAND_CHARS)}`,
      `Directory: ${folder.shown}`,
      `Stdout: ${clip(stdout, roomBeside(stderr)) || '(empty)'}`,
      `Stderr: ${clip(stderr, roomBeside(stdout)) || '(empty)'}`,
      exit?.timedOut && `Error: Timed out after ${limit} and was killed. Start a server with is_background.`,
      `Exit Code: ${exit?.code ?? '(still running)'}`,
      pids.length > 0 && `Background PIDs: ${pids.slice(0, MAX_PIDS).join(', ')}`,
    ];
    return { text: lines.filter(Boolean).join('\n'), isError: exit?.timedOut };
  }

  return defineTool({
    name: 'run_shell_command',
    description: `Run bash in a fresh shell${terminal ? ' with a terminal' : ''}. Set is_background for servers.`,
    parameters: {
      command: z.string(),
      description: z.string().optional(),
      dir_path: z.string().optional(),
      is_background: z.boolean().optional(),
      delay_ms: z.number().optional(),
    },
    async prepare({ command, dir_path, is_background, delay_ms = DEFAULT_DELAY_MS }) {
      if (command.trim() === '' || command.includes('\0')) throw new Error('command must be a line of bash.');
      if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) throw new Error('command is over 100 KB. Use write_file.');
      const folder = await locate(context, dir_path);
      const delay = is_background ? Math.min(Math.max(0, delay_ms), context.task.limits.command) : undefined;
      return { effect: { kind: 'shell', command, directory: folder.path }, run: () => run(command, folder, delay) };
    },
  })(context);
}

async function exitWithin(job: Job, ms: number): Promise<Exit | undefined> {
  const timer = new AbortController();
  const waited = job.pid.then(() => sleep(ms, undefined, { signal: timer.signal }));
  return Promise.race([job.exited, waited]).finally(() => timer.abort());
}
