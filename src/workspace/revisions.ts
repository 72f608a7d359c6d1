// The tree's past, as changes.
import { UsageError } from '../task/errors.ts';
import { type Change, differs, type FileState, MAX_PATCH_BYTES, MAX_PATCH_FILES, MODES } from './change.ts';
import { nulSeparated } from './git.ts';
import type { Tree } from './tree.ts';

const MAX_MESSAGES = 30;
const ENTRY = /:(\d+) \d+ (\w+) \w+ \w+\0([^\0]+)\0/g;

/** What a branch or a commit changed. */
export interface Revision {
  /** The commit that it started from. */
  from: string;
  /** The newest first. */
  messages: string[];
  /** From `from` to the tree as it stands. Undefined past the limits of a patch. */
  changes: Change[] | undefined;
}

/** Everything since the merge base with `ref`, uncommitted work included. Rejects with the cure. */
export async function readBranch(tree: Tree, ref: string): Promise<Revision> {
  if (!tree.head) throw new UsageError(`--base ${ref} needs a git repository with a commit.`);
  const tip = (await tree.git(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]))?.trim();
  const from = tip && (await tree.git(['merge-base', tree.head, tip]))?.trim();
  if (from)
    return { from, messages: await messagesOf(tree, `${from}..${tree.head}`), changes: await changesSince(tree, from) };

  const isShallow = (await tree.git(['rev-parse', '--is-shallow-repository']))?.trim() === 'true';
  const deepen = 'This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.';
  const problem = tip ? 'has no commit in common with HEAD' : 'names no branch, tag or commit here';
  const fetch = ref.startsWith('origin/') ? 'Fetch it.' : `Fetch it, or try origin/${ref}.`;
  const cure = isShallow ? deepen : tip ? '' : fetch;
  throw new UsageError(`--base ${ref} ${problem}. ${cure}`.trim());
}

export async function messagesOf(tree: Tree, range: string): Promise<string[]> {
  const log = await tree.git(['log', '-z', `-${MAX_MESSAGES}`, '--no-show-signature', '--format=%h %B', range, '--']);
  return nulSeparated(log).map((message) => message.trim());
}

/** How the tree differs from a commit: in all its files, or in `paths`. Undefined past the limits of a patch. */
export async function changesSince(
  tree: Tree,
  commit: string,
  paths: readonly string[] = [],
): Promise<Change[] | undefined> {
  const git = (...args: string[]): Promise<string | undefined> =>
    tree.git(['--literal-pathspecs', ...args, '--', ...paths]);
  const [raw, untracked] = await Promise.all([
    git('diff-index', '--raw', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules', commit),
    git('ls-files', '-z', '--others', '--exclude-standard'),
  ]);
  // `--raw` also lists each file whose time alone has changed, and `--numstat` does not.
  const listed = await git('diff-index', '--numstat', '-z', '--no-renames', '--ignore-submodules', commit);
  if (raw === undefined || listed === undefined) return undefined;
  const changed = new Set(nulSeparated(listed).map((row) => row.replace(/^\S+\t\S+\t/, '')));
  const entries = new Map(nulSeparated(untracked).map((path) => [path, { mode: '', blob: '' }]));
  for (const [, mode = '', blob = '', path = ''] of raw.matchAll(ENTRY))
    if (changed.has(path)) entries.set(path, { mode, blob });

  const files = [...entries].filter(([path]) => !tree.isHidden(path) && !path.endsWith('/'));
  const states =
    files.length <= MAX_PATCH_FILES &&
    (await readBlobs(
      tree,
      files.map(([, entry]) => entry),
    ));
  if (!states) return undefined;
  try {
    return files.map(([path], index) => ({ path, before: states[index], after: tree.stateOf(path) })).filter(differs);
  } catch {
    return undefined;
  }
}

async function readBlobs(
  tree: Tree,
  entries: { mode: string; blob: string }[],
): Promise<(FileState | undefined)[] | undefined> {
  const modeOf = ({ mode }: { mode: string }): FileState['mode'] | undefined =>
    Object.values(MODES).find((each) => each === mode);
  const input = entries
    .filter(modeOf)
    .map(({ blob }) => `${blob}\n`)
    .join('');
  const sizes = (await tree.git(['cat-file', '--batch-check=%(objectsize)'], { input }))?.split('\n').map(Number);
  // A blob that a partial clone lacks has no size.
  if (!sizes || !(sizes.reduce((a, b) => a + b) <= MAX_PATCH_BYTES)) return undefined;
  const all = await tree.git(['cat-file', '--batch='], { input, encoding: 'latin1' });
  if (all === undefined) return undefined;
  let at = 0;
  return entries.map((entry) => {
    const mode = modeOf(entry);
    if (!mode) return undefined;
    // Each blob stands between two line breaks.
    const content = Buffer.from(all.slice(at + 1, at + 1 + sizes.shift()!), 'latin1');
    at += content.length + 2;
    return { mode, content };
  });
}

/** The changes that take the tree back. */
export function undone(changes: readonly Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}
