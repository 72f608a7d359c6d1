import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { definePlainTool, defineTool, type ToolMaker } from '../define-tool.ts';
import type { Background, BackgroundCommand } from './background.ts';

const QUIET_MS = 200;
const MAX_WAIT_MS = 3000;

export function backgroundTools(background: Background): ToolMaker[] {
  return [
    defineTool({
      name: 'list_background_processes',
      description: 'List their PIDs.',
      parameters: {},
      prepare: () => ({ effect: { kind: 'read', paths: [] }, run: async () => ({ text: await background.list() }) }),
    }),
    defineTool({
      name: 'read_background_output',
      description: 'Tail its log.',
      parameters: { pid: z.number(), lines: z.number().optional() },
      prepare: ({ pid, lines }) => ({
        effect: { kind: 'read', paths: [] },
        run: async () => ({ text: await background.read(pid, lines) }),
      }),
    }),
    definePlainTool({
      name: 'kill_background_process',
      description: 'Stop one.',
      parameters: { pid: z.number() },
      run: async ({ pid }) => ({ text: await background.stop(pid) }),
    }),
  ];
}

export function sendBackgroundInput(background: Background): ToolMaker {
  return defineTool({
    name: 'send_background_input',
    description: 'Type a line into a command started with is_background, and see its reply. \\u0004 is Ctrl-D.',
    parameters: { pid: z.number(), input: z.string() },
    async prepare({ pid, input }, { signal }) {
      const entry = await background.find(pid);
      if (!entry.takesInput) throw new Error(`PID ${pid} takes no input. Start the command with is_background.`);
      return {
        // The gate has to know what will read the input.
        effect: { kind: 'other', args: { pid, input, command: entry.command } },
        async run() {
          if (entry.exitCode !== undefined) throw new Error(`PID ${pid} has ended with exit code ${entry.exitCode}.`);
          const since = entry.log.size;
          entry.job.write(/[\0-\x1f]$/.test(input) ? input : `${input}\n`);
          const code = await settled(entry, signal);
          const state = code === undefined ? 'Still running.' : `Ended with exit code ${code}.`;
          return { text: `${entry.clean(entry.log.text(since)).trimEnd()}\n[${state}]`.trimStart() };
        },
      };
    },
  });
}

/** Waits until the command has fallen quiet or ended, and gives its exit code if it has one. */
async function settled(entry: BackgroundCommand, signal: AbortSignal): Promise<number | undefined> {
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let size = -1; size !== entry.log.size && entry.exitCode === undefined && Date.now() < deadline;) {
    size = entry.log.size;
    await sleep(QUIET_MS, undefined, { signal });
  }
  return entry.exitCode;
}
