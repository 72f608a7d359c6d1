import * as z from 'zod';
import { quote } from '../../sandbox/quote.ts';
import { defineTool } from '../define-tool.ts';
import type { Tool, ToolOutput, Workbench } from '../tool.ts';
import { listing } from './listing.ts';
import { locate, pathOf, revisit, type Place } from './place.ts';
import { query } from './query.ts';

const MAX_ENTRIES = 300;

export function listDirectory(bench: Workbench): Tool {
  return defineTool({
    name: 'list_directory',
    description: 'List a folder.',
    parameters: { dir_path: z.string() },
    async prepare({ dir_path }) {
      const place = await locate(bench, dir_path);
      return { effect: { kind: 'read', paths: [place.path] }, run: () => listFolder(bench, place) };
    },
  });
}

/** Folders end in a slash. */
export async function listFolder(bench: Workbench, place: Place): Promise<ToolOutput> {
  const { kind } = await revisit(bench, place);
  if (kind === 'missing') throw new Error(`${place.shown} does not exist. List its parent, or use glob.`);
  if (kind !== 'folder') throw new Error(`${place.shown} is not a folder. Use read_file.`);
  const script = `cd ${quote(place.absolute)} || exit; shopt -s dotglob nullglob
for name in *; do [[ -d $name ]] && name+=/; printf '%s\\0' "$name"; done`;
  const { records, complete, code, stderr } = await query(bench, script);
  if (complete && code !== 0) throw new Error(`Cannot list ${place.shown}: ${stderr}`);
  const names = records.filter((name) => !bench.tree.isHidden(pathOf(bench, `${place.absolute}/${name}`)));
  return { text: listing(names, MAX_ENTRIES, complete, 'Use glob.') || `${place.shown} is empty.` };
}
