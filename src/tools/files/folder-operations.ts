import { posix } from 'node:path';
import * as z from 'zod';
import { quote } from '../../sandbox/quote.ts';
import { defineTool, type PlannedCall } from '../define-tool.ts';
import type { ToolContext } from '../tool.ts';
import { listFolder } from './list-tools.ts';
import { locate, pathOf, type Place, planAt, revisit } from './place.ts';
import { change, query } from './query.ts';

const MAX_MOVED = 2000;
const KEEP_LINK = { keepLink: true };

export const folderOperations = defineTool({
  name: 'folder_operations',
  description: 'Create or list a folder, or move a file or folder to the new path `destination`.',
  parameters: { operation: z.enum(['create', 'move', 'list']), path: z.string(), destination: z.string().optional() },
  async prepare({ operation, path, destination }, context) {
    if (operation === 'move') {
      if (!destination) throw new Error('destination is missing. Give the full new path.');
      return move(context, await locate(context, path, KEEP_LINK), await locate(context, destination, KEEP_LINK));
    }
    if (operation === 'list') return planAt(context, 'read', path, (place) => listFolder(context, place));
    return planAt(context, 'edit', path, async (place) => {
      await change(context, quote('mkdir', '-p', place.absolute));
      return { text: `Created ${place.shown}.` };
    });
  },
});

/** The effect names each file at both ends, so that moving its folder cannot slip a protected one past the gate. */
async function move(context: ToolContext, from: Place, to: Place): Promise<PlannedCall> {
  const judged = new Set(['', ...(await contents(context, from))]);
  const paths = [from, to].flatMap(({ absolute }) => [...judged].map((rest) => pathOf(context, absolute + rest)));
  return {
    effect: { kind: 'edit', paths },
    async run() {
      const [source, target] = await Promise.all([revisit(context, from, KEEP_LINK), revisit(context, to, KEEP_LINK)]);
      if (source.kind === 'missing') throw new Error(`${from.shown} does not exist.`);
      if (target.kind !== 'missing') throw new Error(`${to.shown} already exists. Give the full new path.`);
      if (to.absolute.startsWith(`${from.absolute}/`)) throw new Error(`${from.shown} cannot move into itself.`);
      if (!(await contents(context, source)).every((rest) => judged.has(rest))) {
        throw new Error(`${from.shown} has gained files since the call was made. Repeat the call.`);
      }
      await change(context, quote('mkdir', '-p', posix.dirname(to.absolute)));
      await change(context, quote('mv', from.absolute, to.absolute));
      return { text: `Moved ${from.shown} to ${to.shown}.` };
    },
  };
}

/** Everything in a folder but folders, ignored files too, each as the rest of its path. */
async function contents(context: ToolContext, place: Place): Promise<string[]> {
  if (place.kind !== 'folder' || posix.isAbsolute(place.path)) return [];
  const find = quote('find', place.absolute, '!', '-type', 'd', '-print0');
  const { records, complete, code, stderr } = await query(context, find);
  if (!complete || records.length > MAX_MOVED) throw new Error(`${place.shown} holds over ${MAX_MOVED} files.`);
  if (code !== 0) throw new Error(`Cannot list ${place.shown}: ${stderr}`);
  return records.map((file) => file.slice(place.absolute.length));
}
