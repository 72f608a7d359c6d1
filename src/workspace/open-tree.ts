import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, normalize, relative } from 'node:path';
import picomatch from 'picomatch';
import type { Task } from '../task/task.ts';
import { isInside, stateOf } from './change.ts';
import type { Frozen } from './frozen.ts';
import { lineage, realPath } from './paths.ts';
import type { Snapshot } from './snapshot.ts';
import type { Tree } from './tree.ts';
import { statsOf, walk } from './walk.ts';

const MAX_READ_BYTES = 64 * 1024 * 1024;
/** `--numstat` compares content, where `--quiet` would trust a stale index. */
const DIFF = ['diff-index', '--numstat', '--ignore-submodules'];

/** A snapshot, as far as one task may see it. */
export function openTree(task: Task, snapshot: Snapshot): Tree {
  const { root } = task;
  const { tree: frozen, survey } = snapshot;
  const git = snapshot.gitIn('');
  const credentials = withoutPassed(task, snapshot.credentials);
  const hidden = new Set([...snapshot.ours, ...credentials]);
  const isHidden = (path: string): boolean => lineage(normalize(path)).some((each) => hidden.has(each));
  const files = snapshot.files.filter((path) => !hidden.has(path));
  // The copy lacks task files and results, which git would take for deleted.
  const copied = snapshot.ours.map((path) => `:(exclude,literal)${path}`);
  let uncommitted: Promise<boolean> | undefined;

  return {
    root,
    snapshot,
    head: snapshot.head,
    hidden: [...hidden],
    credentials,
    repositories: survey.repositories,
    virtualenvs: survey.virtualenvs,
    isHidden,
    files,
    async read(path, maxBytes = MAX_READ_BYTES) {
      const real = relative(root, join(realPath(dirname(join(root, path))), basename(path)));
      if (!isInside(real) || isHidden(path) || isHidden(real) || real.split('/').includes('.git')) return undefined;
      const file = join(frozen.rootOf(real), real);
      const stats = statsOf(file);
      if (!stats?.isFile() || stats.size > maxBytes || realPath(file) !== file) return undefined;
      return readFile(file).catch(() => undefined);
    },
    stateOf: (path) => (isHidden(path) ? undefined : stateOf(frozen.rootOf(normalize(path)), path)),
    ignored: snapshot.ignored,
    git,
    hasUncommitted: () => (uncommitted ??= git([...DIFF, snapshot.head ?? 'HEAD', '--', ...copied]).then(Boolean)),
    fingerprint: () => fingerprintOf(frozen, files),
    hasDrifted: () => hasChanged(frozen, snapshot.takenAt, isHidden),
  };
}

function withoutPassed({ root, passFiles, workdir }: Task, paths: string[]): string[] {
  const patterns = passFiles.map((pattern) => join(workdir, pattern).replace(/\/$/, ''));
  const isPassed = picomatch(patterns, { dot: true });
  const passed = paths.filter((path) => lineage(path).some((each) => isPassed(each)));
  const targets = passed.map((path) => relative(root, realPath(join(root, path))));
  return paths.filter((path) => !passed.includes(path) && !targets.includes(path));
}

/** A file that was not copied, being huge or unreadable, counts by its size. */
function fingerprintOf(frozen: Frozen, files: readonly string[]): string {
  const hash = createHash('sha256');
  for (const path of files) {
    const file = join(frozen.rootOf(path), path);
    const stats = statsOf(file);
    if (stats?.isSymbolicLink()) hash.update(`${path}\0link\0${readlinkSync(file)}\0`);
    if (!stats?.isFile()) continue;
    hash.update(`${path}\0${stats.mode & 0o100}\0${stats.size}\0`);
    if (frozen.copied.has(path)) hash.update(readFileSync(file));
  }
  return hash.digest('hex');
}

/** Goes by ctime, which no program can set back. A deletion moves that of its folder. */
async function hasChanged({ source, live }: Frozen, since: number, isHidden: Tree['isHidden']): Promise<boolean> {
  const isNewer = (path: string): boolean => (statsOf(path)?.ctimeMs ?? Infinity) > since;
  for (const path of [...live].filter((each) => !each.split('/').includes('.git') && !isHidden(each))) {
    const top = join(source, path);
    let changed = isNewer(top);
    await walk(top, (folder, entries) => {
      changed ||= entries.some(({ name }) => isNewer(join(top, folder, name)));
      return changed ? [] : entries;
    });
    if (changed) return true;
  }
  return false;
}
