// Questions for git about a tree that may hold several repositories, each of which knows only its own files.
import { basename, dirname, join } from 'node:path';
import { type Git, nulSeparated } from './git.ts';
import { lineage } from './paths.ts';
import type { Survey } from './survey.ts';
import { childPath, statsOf } from './walk.ts';

type GitIn = (folder: string) => Git;

/** Tracked files that exist, and untracked ones that are not ignored. Outside git, all but dependencies. */
export async function listFiles(survey: Survey, gitIn: GitIn, repository = ''): Promise<string[]> {
  if (!survey.repositories.includes(repository)) return survey.files.toSorted();
  const listed = await gitIn(repository)(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  if (listed === undefined) return repository ? [] : survey.files.toSorted();
  const surveyed = new Set(survey.files);
  const files = new Set<string>();
  for (const name of nulSeparated(listed)) {
    const path = childPath(repository, name.replace(/\/$/, ''));
    if (survey.repositories.includes(path)) for (const file of await listFiles(survey, gitIn, path)) files.add(file);
    else if (surveyed.has(path) || isInDependency(path, survey)) files.add(path);
  }
  return [...files].sort();
}

function isInDependency(path: string, { folders }: Survey): boolean {
  const [nearest = ''] = lineage(path).filter((each) => folders.has(dirname(each).replace(/^\.$/, '')));
  const siblings = folders.get(dirname(nearest).replace(/^\.$/, ''));
  return nearest !== path && siblings?.includes(basename(nearest)) === true;
}

export function trackedAmong(paths: readonly string[], survey: Survey, gitIn: GitIn): Promise<Set<string>> {
  return askOwners(paths, survey, async (repository, names) => {
    // Past a few names, listing everything is faster than matching, and cannot overflow the command line.
    const filter = names.length > 50 ? [] : names;
    const tracked = await gitIn(repository)(['--literal-pathspecs', 'ls-files', '-z', '--', ...filter]);
    return nulSeparated(tracked);
  });
}

export async function ignoredPaths(
  root: string,
  paths: readonly string[],
  survey: Survey,
  gitIn: GitIn,
): Promise<Set<string>> {
  // Git refuses the whole question if one path goes through a link, so such a path is judged by the link.
  const isLink = (path: string): boolean => statsOf(join(root, path))?.isSymbolicLink() === true;
  const judgedBy = new Map(paths.map((path) => [path, lineage(dirname(path)).findLast(isLink) ?? path]));
  const ignored = await askOwners([...judgedBy.values()], survey, async (repository, names) => {
    // The prefix keeps a name that starts with a colon from being read as pathspec magic.
    const input = names.map((name) => `./${name}\0`).join('');
    const matched = await gitIn(repository)(['check-ignore', '-z', '--stdin'], { input, alsoAccept: 1 });
    return nulSeparated(matched).map((name) => name.slice(2));
  });
  return new Set(paths.filter((path) => ignored.has(judgedBy.get(path) ?? path)));
}

/** Puts a question to the innermost repository of each path, in that repository's own names. */
async function askOwners(
  paths: readonly string[],
  { repositories }: Survey,
  ask: (repository: string, names: string[]) => Promise<string[]>,
): Promise<Set<string>> {
  const groups = new Map<string, string[]>(repositories.map((repository) => [repository, []]));
  for (const path of paths) {
    const owner = lineage(dirname(path)).find((folder) => groups.has(folder)) ?? '';
    groups.get(owner)?.push(owner ? path.slice(owner.length + 1) : path);
  }
  const answers = new Set<string>();
  for (const [repository, names] of groups) {
    if (names.length > 0) for (const name of await ask(repository, names)) answers.add(childPath(repository, name));
  }
  return answers;
}
