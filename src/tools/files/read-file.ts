import { posix } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../task/errors.ts';
import { defineTool } from '../define-tool.ts';
import type { ToolContext } from '../tool.ts';
import { decode, type Decoded } from './encoding.ts';
import { excerpt } from './excerpt.ts';
import { locate, type Place, planAt, shownOf } from './place.ts';
import { walk } from './walk.ts';

const MAX_BYTES = 10 * 1024 * 1024;

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a text file.',
  parameters: { file_path: z.string(), start_line: z.number().optional(), end_line: z.number().optional() },
  prepare({ file_path, start_line = 1, end_line = -1 }, context) {
    const first = Math.max(1, Math.floor(start_line));
    const last = end_line < 1 ? Infinity : Math.floor(end_line);
    if (last < first) throw new Error('end_line must not be less than start_line. Lines count from 1.');
    return planAt(context, 'read', file_path, async (place) => {
      const { text } = await readText(context, place);
      return { text: text ? excerpt(text, first, last, context.redact) : `[${place.shown} is empty.]` };
    });
  },
});

/** Reads a text file, or says what the model should do instead. */
export async function readText(context: ToolContext, place: Place): Promise<Decoded> {
  if (place.kind === 'missing') throw new Error(`${place.shown} does not exist. ${await suggestion(context, place)}`);
  if (place.kind === 'folder') throw new Error(`${place.shown} is a folder. Use list_directory.`);
  if (place.kind !== 'file') throw new Error(`${place.shown} is not a regular file.`);
  const bytes = await context.sandbox.read(place.absolute, MAX_BYTES).catch((error: unknown) => {
    throw new Error(`Cannot read ${place.shown}: ${messageOf(error)} For a file over 10 MB, use run_shell_command.`);
  });
  const decoded = decode(bytes);
  if (!decoded) throw new Error(`${place.shown} is a binary file of ${bytes.length} bytes; this tool handles text.`);
  return decoded;
}

async function suggestion(context: ToolContext, missing: Place): Promise<string> {
  const { name } = posix.parse(missing.absolute);
  const { files } = await walk(context, await locate(context, context.sandbox.root));
  const namesakes = files.filter((file) => posix.parse(file).name === name).slice(0, 5);
  if (namesakes.length === 0) return 'Find files with glob.';
  return `Did you mean ${namesakes.map((file) => shownOf(context, file)).join(' or ')}?`;
}
