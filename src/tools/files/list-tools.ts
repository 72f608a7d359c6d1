// The tools that find files by name.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { withArguments } from '../../sandbox/quote.ts';
import { defineTool } from '../define-tool.ts';
import type { ToolContext, ToolOutput } from '../tool.ts';
import { withinTime } from '../within-time.ts';
import LIST from './list-directory.sh' with { type: 'text' };
import { pathOf, type Place, planAt, shownOf } from './place.ts';
import { query } from './query.ts';
import { walk } from './walk.ts';

const MAX_GLOB_CHARS = 500;
const MAX_GLOB_MS = 1000;
const MAX_ENTRIES = 300;
const MAX_FILES = 200;

export const glob = defineTool({
  name: 'glob',
  description: 'Find files, e.g. **/*.js',
  parameters: { pattern: z.string(), dir_path: z.string().optional() },
  prepare: ({ pattern, dir_path }, context) =>
    planAt(context, 'read', dir_path, async (place) => {
      const { files, complete } = await walk(context, place, { links: true });
      const found = matchGlob(files, pattern, place).map((file) => shownOf(context, file));
      const text = listing(found, MAX_FILES, complete, 'Narrow pattern or dir_path.');
      return {
        text: text || `No file in ${place.shown} matches. To look in an ignored folder, name it in dir_path.`,
      };
    }),
});

export const listDirectory = defineTool({
  name: 'list_directory',
  description: 'List a folder.',
  parameters: { dir_path: z.string() },
  prepare: ({ dir_path }, context) => planAt(context, 'read', dir_path, (place) => listFolder(context, place)),
});

/** Folders end in a slash. */
export async function listFolder(context: ToolContext, place: Place): Promise<ToolOutput> {
  if (place.kind === 'missing') throw new Error(`${place.shown} does not exist. List its parent, or use glob.`);
  if (place.kind !== 'folder') throw new Error(`${place.shown} is not a folder. Use read_file.`);
  const { records, complete, code, stderr } = await query(context, withArguments(LIST, place.absolute));
  if (complete && code !== 0) throw new Error(`Cannot list ${place.shown}: ${stderr}`);
  const names = records.filter((name) => !context.tree.isHidden(pathOf(context, `${place.absolute}/${name}`)));
  return { text: listing(names, MAX_ENTRIES, complete, 'Use glob.') || `${place.shown} is empty.` };
}

/** At most `max` lines, and then a note that there are more and how to see them. */
export function listing(lines: string[], max: number, complete: boolean, advice: string): string {
  if (lines.length <= max && complete) return lines.join('\n');
  const note = lines.length > max ? `Only the first ${max} are shown.` : 'The search was stopped at its limit.';
  return [...lines.slice(0, max), `[${note} ${advice}]`].join('\n');
}

/** The files that a glob of the model's matches, from `base`. One with no slash matches names at any depth. */
export function matchGlob(files: string[], pattern: string, base: Place): string[] {
  if (!pattern || pattern.length > MAX_GLOB_CHARS) throw new Error(`Give a glob of 1 to ${MAX_GLOB_CHARS} characters.`);
  const subjectOf = (file: string): string => {
    if (!pattern.includes('/')) return posix.basename(file);
    return posix.isAbsolute(pattern) ? file : file.slice(base.absolute.length + 1);
  };
  const filter = (): string[] => {
    const matches = picomatch(pattern, { dot: true });
    return files.filter((file) => matches(subjectOf(file)));
  };
  // A few stars are enough to backtrack for minutes.
  return withinTime(MAX_GLOB_MS, filter, 'That glob is too complex. Use a simpler one, such as src/**/*.js.');
}
