import { posix } from 'node:path';
import { ECOSYSTEMS } from '../../ecosystems/registry.ts';
import { quote } from '../../sandbox/quote.ts';
import type { Tree } from '../../workspace/tree.ts';
import type { ToolContext } from '../tool.ts';
import { pathOf, type Place } from './place.ts';
import { query } from './query.ts';

const NEVER_SOURCE = ECOSYSTEMS.flatMap(({ neverSource }) => neverSource ?? []);
const MAX_PRUNED = 200;

/**
 * The files under a place, as sorted absolute paths. Links are not followed. Ignored files are left out,
 * unless the place holds nothing else: a search in `node_modules/x` is meant to look there.
 */
export async function walk(
  context: ToolContext,
  place: Place,
  { links = false } = {},
): Promise<{ files: string[]; complete: boolean }> {
  if (place.kind === 'missing') throw new Error(`${place.shown} does not exist. Leave dir_path out to search it all.`);
  if (place.kind !== 'folder') return { files: place.kind === 'file' ? [place.absolute] : [], complete: true };

  const skipped = [
    ...NEVER_SOURCE.map((name) => ['-name', name]),
    ...(await ignoredFolders(context, place)).map((folder) => ['-path', folder.replace(/[\\*?[]/g, '\\$&')]),
  ].flatMap((test, index) => (index === 0 ? test : ['-o', ...test]));
  const wanted = ['(', '-type', 'f', ...(links ? ['-o', '-type', 'l'] : []), ')'];
  const find = ['find', place.absolute, '-mindepth', '1', '(', ...skipped, ')', '-prune', '-o', ...wanted, '-print0'];
  const { records, complete } = await query(context, quote(...find));

  const known = new Set(context.tree.files);
  const found = records
    .map((file) => ({ file, path: pathOf(context, file) }))
    .filter(({ path }) => !context.tree.isHidden(path));
  const strangers = found.map(({ path }) => path).filter((path) => !known.has(path) && !posix.isAbsolute(path));
  const ignored = strangers.length > 0 ? await context.tree.ignored(strangers) : new Set();
  const kept = ignored.size === found.length ? found : found.filter(({ path }) => !ignored.has(path));
  return { files: kept.map(({ file }) => file).sort(), complete };
}

const skippedFolders = new WeakMap<Tree, Promise<string[]>>();

/** The folders below a place that `find` need not enter. */
async function ignoredFolders({ tree, sandbox }: ToolContext, place: Place): Promise<string[]> {
  if (!skippedFolders.has(tree)) skippedFolders.set(tree, listIgnoredFolders(tree));
  return (await skippedFolders.get(tree)!)
    .map((path) => posix.join(sandbox.root, path))
    .filter((folder) => folder.startsWith(`${place.absolute}/`))
    .slice(0, MAX_PRUNED);
}

async function listIgnoredFolders(tree: Tree): Promise<string[]> {
  const listed = await tree.git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const folders = (listed ?? '').split('\0').flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []));
  // Git also lists a folder that merely holds nothing but ignored files, where the model may yet put source.
  const ignored = await tree.ignored(folders.filter((path) => !NEVER_SOURCE.includes(posix.basename(path))));
  return [...tree.virtualenvs, ...ignored];
}
