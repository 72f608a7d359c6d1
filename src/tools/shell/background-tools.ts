import * as z from 'zod';
import { defineTool } from '../define-tool.ts';
import type { Tool } from '../tool.ts';
import type { Background } from './background.ts';

export function backgroundTools(background: Background): Tool[] {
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
    defineTool({
      name: 'kill_background_process',
      description: 'Stop one.',
      parameters: { pid: z.number() },
      prepare: ({ pid }) => ({
        effect: { kind: 'other', args: { pid } },
        run: async () => ({ text: await background.stop(pid) }),
      }),
    }),
  ];
}
