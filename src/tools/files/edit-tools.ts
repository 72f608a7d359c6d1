// The tools that change one file.
import * as z from 'zod';
import { quote } from '../../sandbox/quote.ts';
import { onlyAdds } from '../../workspace/edits.ts';
import { defineTool } from '../define-tool.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';
import { editText } from './edit-text.ts';
import { overwrite } from './lines.ts';
import { type Place, planAt } from './place.ts';
import { change } from './query.ts';
import { readText } from './read-file.ts';

const MAX_REASON_CHARS = 500;

export const replace = defineTool({
  name: 'replace',
  description: 'Edit a file. Copy old_string from it exactly, with enough lines to be unique.',
  parameters: {
    file_path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    instruction: z.string().optional(),
    allow_multiple: z.boolean().optional(),
  },
  prepare({ file_path, old_string, new_string, allow_multiple = false }, context) {
    if (old_string === new_string)
      throw new Error('old_string and new_string are the same. Put the change in new_string.');
    const run = async (place: Place): Promise<ToolOutput> => {
      // Gemini CLI's way to make a file.
      if (place.kind === 'missing' && old_string === '')
        return write(context, place, new_string, `Created ${place.shown}.`);
      const { text, encode } = await readText(context, place);
      const [old, fresh] = [context.unredact(old_string, text), context.unredact(new_string, text)];
      const edit = editText(text, old, fresh, allow_multiple, context.redact);
      return write(context, place, encode(edit.text), `Edited ${place.shown} ${edit.where}.`);
    };
    const adds = async ({ path }: Place): Promise<boolean> =>
      onlyAdds(old_string, new_string) || !(await context.tree.read(path));
    return planAt(context, 'edit', file_path, run, adds);
  },
});

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace all its content.',
  parameters: { file_path: z.string(), content: z.string() },
  prepare({ file_path, content }, context) {
    const run = async (place: Place): Promise<ToolOutput> => {
      if (place.kind === 'missing') return write(context, place, content, `Created ${place.shown}.`);
      const { text, encode } = await readText(context, place);
      const changed = overwrite(text, context.unredact(content, text));
      if (changed === text) return { text: `${place.shown} already has that content. Nothing changed.` };
      return write(context, place, encode(changed), `Wrote ${place.shown}.`);
    };
    const adds = async ({ path }: Place): Promise<boolean> =>
      onlyAdds(String((await context.tree.read(path)) ?? ''), content);
    return planAt(context, 'edit', file_path, run, adds);
  },
});

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file.',
  parameters: { file_path: z.string() },
  prepare: ({ file_path }, context) =>
    planAt(context, 'delete', file_path, async (place) => {
      if (place.kind === 'missing') throw new Error(`${place.shown} does not exist.`);
      if (place.kind === 'folder') throw new Error(`${place.shown} is a folder. Delete its files one by one.`);
      await change(context, quote('rm', '-f', place.absolute));
      return { text: `Deleted ${place.shown}.` };
    }),
});

export const unlockFile = defineTool({
  name: 'unlock_file',
  description:
    'Make a read-only file writable, also for later calls of this turn. The patch is then only a proposal, and a person reads your reason.',
  parameters: { file_path: z.string(), reason: z.string() },
  prepare({ file_path, reason }, context) {
    if (reason.trim() === '') throw new Error('Give the reason why this file, and not the source, must change.');
    return planAt(context, 'unlock', file_path, (place) => {
      if (place.path === '.')
        throw new Error('Unlock one file, or one folder of files that change for the same reason.');
      context.unlock(place.path, reason.trim().slice(0, MAX_REASON_CHARS));
      return { text: `Unlocked ${place.shown}.` };
    });
  },
});

/** Writes a file, unless verification would refuse it. `text` is the answer for the model. */
async function write(context: ToolContext, place: Place, content: Buffer | string, text: string): Promise<ToolOutput> {
  await context.vet(place.path, content);
  await context.sandbox.write(place.absolute, content);
  return { text };
}
