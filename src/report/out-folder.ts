import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { messageOf, UsageError } from '../task/errors.ts';
import { folderOf } from '../task/folder-name.ts';
import { REPORTS } from '../task/name.ts';
import { isFolderName } from '../transcript/read-file.ts';
import { isLock, lockFolder } from './folder-lock.ts';
import { IGNORE_MARK, isTemporary, ownFiles, TASK_FILES } from './own-files.ts';

/**
 * Makes `out` ready for the tasks in `names`, and keeps other runs out of it until `release`. What earlier runs wrote
 * is removed, after `beforeClearing` has had the chance to save it, and to name files that stay.
 * If anything else is in the way, nothing is touched.
 */
export async function claimOutFolder(
  out: string,
  names: string[],
  beforeClearing?: () => string[] | void,
): Promise<{ release: () => void }> {
  let unlock: (() => void) | undefined;
  try {
    mkdirSync(out, { recursive: true });
    if (entry(out, '.git')) throw refusal(out, 'it is the root of a repository');
    unlock = await lockFolder(out);

    const stale = new Set(ownFiles(out, names));
    checkNothingInTheWay(out, names, stale);
    for (const name of readdirSync(out).filter(isTemporary)) rmSync(path.join(out, name), { recursive: true });
    const spared = new Set(beforeClearing?.() ?? []);
    for (const file of spared) stale.delete(file);
    remove(out, [...stale]);
    ignoreInGit(out, spared);
    return { release: unlock };
  } catch (error) {
    unlock?.();
    throw error instanceof UsageError ? error : refusal(out, messageOf(error));
  }
}

function refusal(out: string, why: string): UsageError {
  return new UsageError(`Cannot write the results to ${out}: ${why}. Choose another folder with --out.`);
}

function entry(out: string, name: string): Stats | undefined {
  return lstatSync(path.join(out, name), { throwIfNoEntry: false });
}

function checkNothingInTheWay(out: string, names: string[], stale: Set<string>): void {
  const unfit = names.find((name) => !isFolderName(name));
  if (unfit !== undefined) throw new UsageError(`${JSON.stringify(unfit)} cannot be the name of a task's folder.`);

  const needed = names.map(folderOf).flatMap((task) => {
    const folder = entry(out, task);
    if (!folder) return [];
    return folder.isDirectory() ? TASK_FILES.map((name) => `${task}/${name}`) : [task];
  });
  const foreign = [...REPORTS, ...needed].find((name) => entry(out, name) && !stale.has(name));
  if (foreign) throw refusal(out, `it holds a ${foreign} that agent-run did not write`);
}

function remove(out: string, files: string[]): void {
  for (const file of files) rmSync(path.join(out, file), { force: true });
  for (const task of new Set(files.map((file) => path.dirname(file)))) {
    const folder = path.join(out, task);
    if (task !== '.' && readdirSync(folder).length === 0) rmdirSync(folder);
  }
}

/** In a folder shared with other files, only the results are hidden from git. */
function ignoreInGit(out: string, spared: ReadonlySet<string>): void {
  if (entry(out, '.gitignore')) return;
  const ours = new Set([...spared].map((file) => path.dirname(file)));
  const shared = readdirSync(out).some((name) => !isLock(name) && !isTemporary(name) && !ours.has(name));
  const own = ['.gitignore', '.agent-run-*', ...REPORTS, ...TASK_FILES.map((name) => `*/${name}`)];
  const patterns = shared ? own.map((pattern) => `/${pattern}`) : ['*'];
  writeFileSync(path.join(out, '.gitignore'), [IGNORE_MARK, ...patterns, ''].join('\n'));
}
