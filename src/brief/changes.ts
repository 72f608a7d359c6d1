import { isCredentialFile } from '../workspace/credentials.ts';
import type { Sources } from './sources.ts';

export interface Changes {
  /** What the files are compared with. */
  since: 'green' | 'head' | 'parent';
  /** Each changed file's hunks. */
  diffs: Map<string, string>;
  /** How many files changed, of which only some may be in `diffs`. */
  count: number;
}

export interface Base {
  commit: string;
  since: Changes['since'];
}

const MAX_FILES = 40;
const MAX_LINES_PER_FILE = 400;
// Plumbing, since `git diff` may rewrite the user's index and run the converters that they configured.
export const DIFF = ['--literal-pathspecs', 'diff-index', '--no-renames', '--ignore-submodules', '--relative'];

/** What to compare the files with, the best first: the last green commit, then `HEAD`, then its parent. */
export function basesOf(head: string | undefined, lastGreen: string | undefined): Base[] {
  if (!head) return [];
  if (lastGreen === head) return [{ commit: head, since: 'green' }];
  // A history folder can come from anywhere, so its commit must not be able to pass for an option.
  const green: Base[] = lastGreen && /^[\da-f]{7,64}$/.test(lastGreen) ? [{ commit: lastGreen, since: 'green' }] : [];
  return [...green, { commit: head, since: 'head' }, { commit: `${head}^`, since: 'parent' }];
}

/** What changed since the first of the bases from which anything did. */
export async function recentChanges(sources: Sources, bases: readonly Base[]): Promise<Changes | undefined> {
  for (const { commit, since } of bases) {
    const changes = await changesSince(commit, since, sources);
    if (changes) return changes;
  }
}

async function changesSince(base: string, since: Changes['since'], sources: Sources): Promise<Changes | undefined> {
  // The last commit is asked for only when nothing is uncommitted, so git need not look at every file again.
  const diff = since === 'parent' ? [...DIFF, '--cached'] : DIFF;
  const listed = (await sources.tree.git([...diff, '--numstat', '-z', '--diff-filter=AM', base, '--'])) ?? '';
  const isGenerated = (path: string): boolean => sources.roleOf(path) === 'lockfile' || /\.(snap|map)$/.test(path);
  const changed = [...listed.matchAll(/(\d+)\t(\d+)\t([^\0]+)\0/g)]
    .map(([, added, removed, path = '']) => ({ path, lines: Number(added) + Number(removed) }))
    // Git knows of hidden files too, and `sources` does not.
    .filter(({ path, lines }) => lines > 0 && sources.has(path) && !isCredentialFile(path) && !isGenerated(path));
  if (changed.length === 0) return undefined;

  const isElsewhere = (path: string): number => Number(!sources.isInWorkdir(path));
  const paths = changed
    .filter(({ path, lines }) => lines <= MAX_LINES_PER_FILE && !/["\\\x00-\x1f]/.test(path))
    .map(({ path }) => path)
    .sort((a, b) => isElsewhere(a) - isElsewhere(b))
    .slice(0, MAX_FILES);
  const options = ['-c', 'core.quotePath=false', ...diff, '-p', '-U2', '--no-prefix', base, '--'];
  const patch = (paths.length > 0 && (await sources.tree.git([...options, ...paths]))) || '';
  const diffs = new Map<string, string>();
  for (const section of patch.split(/(?<=^|\n)diff --git /)) {
    const [, path, hunks] = /\n\+\+\+ ([^\t\n]+)\t?\n(@@[^]*)/.exec(section) ?? [];
    if (path && hunks && paths.includes(path)) diffs.set(path, hunks.replaceAll('\r\n', '\n').trimEnd());
  }
  return { since, diffs, count: changed.length };
}

/** The lines of today's file that its hunks add, or at which they remove something. */
export function changedLines(hunks: string): number[] {
  const lines: number[] = [];
  let at = 0;
  for (const line of hunks.split('\n')) {
    if (line.startsWith('@@')) at = Number(/\+(\d+)/.exec(line)?.[1]);
    else if (line.startsWith('-')) lines.push(at);
    else if (line.startsWith('+')) lines.push(at++);
    else if (line.startsWith(' ')) at++;
  }
  return lines;
}

/** How far a change is a suspect in itself: the fewer files, and the surer that the tests passed before, the more. */
export function suspicion({ since, count }: Changes): number {
  return { green: 1, head: 0.9, parent: 0.5 }[since] / Math.max(1, count / 3) ** 0.5;
}
