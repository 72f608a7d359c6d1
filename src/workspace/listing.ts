// Which parts of a tree are copied at the start, and which are too large for that.
import { dirname, join, relative } from 'node:path';
import type { Listing } from './frozen.ts';
import { maskGitFolder } from './git-mask.ts';
import { lineage } from './paths.ts';
import type { Survey } from './survey.ts';
import { childPath, statsOf, walk } from './walk.ts';

/** How much that git ignores is copied too, so that a watcher's rebuild of `dist` changes no test. */
const IGNORED_BUDGET = { files: 2000, bytes: 50_000_000 };

/** `own` are the project's files, which are all copied. `uncopied` stay where they are, whatever their size. */
export async function listTree(
  root: string,
  survey: Survey,
  own: readonly string[],
  uncopied: ReadonlySet<string>,
): Promise<Listing> {
  const ownPaths = new Set([...own, ...[...new Set(own.map(dirname))].flatMap(lineage)]);
  const ignored = survey.files.filter((path) => !ownPaths.has(path) && !uncopied.has(path));
  const large = pastBudget(root, ignored, (path) => lineage(path).findLast((each) => !ownPaths.has(each))!);
  const isSmall = (path: string): boolean => !lineage(path).some((each) => large.has(each));
  const listing: Listing = {
    folders: survey.folders.filter(isSmall),
    files: [...own.filter((path) => !uncopied.has(path)), ...ignored.filter(isSmall)],
    live: [...large, ...survey.unentered, ...uncopied],
  };
  for (const dotGit of survey.repositories.map((folder) => childPath(folder, '.git')).filter(isSmall)) {
    if (statsOf(join(root, dotGit))?.isDirectory()) await listGitFolder(root, join(root, dotGit), listing);
    else listing.files.push(dotGit);
  }
  return listing;
}

/** Refs and the index are copied. Objects are only ever added to, and what the mask replaces is left out. */
export async function listGitFolder(
  base: string,
  gitFolder: string,
  listing: Listing = { folders: [], files: [], live: [] },
): Promise<Listing> {
  const mask = maskGitFolder(gitFolder);
  await walk(gitFolder, (folder, entries) => {
    const prefix = relative(base, join(gitFolder, folder));
    listing.folders.push(prefix);
    return entries.filter((entry) => {
      const isStore = /^(objects|lfs)$/.test(entry.name) && entries.some(({ name }) => name === 'HEAD');
      if (mask.has(childPath(folder, entry.name))) return false;
      if (isStore) listing.live.push(childPath(prefix, entry.name));
      else if (!entry.isDirectory()) listing.files.push(childPath(prefix, entry.name));
      return !isStore;
    });
  });
  return listing;
}

/** Files are taken a whole group at a time, the smallest group first. Gives the groups that do not fit. */
function pastBudget(root: string, files: readonly string[], groupOf: (path: string) => string): Set<string> {
  const groups = Map.groupBy(files, groupOf);
  const left = { ...IGNORED_BUDGET };
  const past = new Set<string>();
  for (const [name, paths] of [...groups].sort(([, a], [, b]) => a.length - b.length)) {
    const sizeOf = (sum: number, path: string): number => sum + (statsOf(join(root, path))?.size ?? 0);
    const bytes = paths.length > left.files ? Infinity : paths.reduce(sizeOf, 0);
    if (bytes > left.bytes) past.add(name);
    else Object.assign(left, { files: left.files - paths.length, bytes: left.bytes - bytes });
  }
  return past;
}
