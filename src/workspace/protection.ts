import path from 'node:path';
import picomatch from 'picomatch';
import type { Task } from '../task/task.ts';
import { PROTECTED_KINDS } from './protected-kinds.ts';
import { findTestScripts } from './test-scripts.ts';
import type { Tree } from './tree.ts';

export interface Protection {
  /** Why a fix may not change the file, such as "a test"; undefined when it may. */
  reason(file: string): string | undefined;
  /** The task file allows changes, even to tests inside the file. */
  isEditable(file: string): boolean;
  /** Listing the file under `editable` would allow changes. */
  isLiftable(file: string): boolean;
}

/** `testFiles` are the files in which the runner found tests. */
export async function createProtection(task: Task, tree: Tree, testFiles: ReadonlySet<string>): Promise<Protection> {
  const scripts = await findTestScripts(task, tree);
  const isListed = matcher(task, task.protect);
  const isEditable = matcher(task, task.editable);
  const reason = (file: string): string | undefined => {
    if (isGitData(file)) return "git's own data";
    if (tree.isHidden(file)) return 'hidden from the sandbox';
    if (isEditable(file)) return undefined;
    if (isListed(file)) return 'listed under protect';
    if (testFiles.has(file)) return 'a test';
    if (scripts.has(file)) return 'a test script';
    const name = nameInProject(task, file);
    return Object.keys(PROTECTED_KINDS).find((kind) => PROTECTED_KINDS[kind]?.some((pattern) => pattern.test(name)));
  };
  return { reason, isEditable, isLiftable: (file) => !isGitData(file) && !tree.isHidden(file) };
}

function isGitData(file: string): boolean {
  return file.toLowerCase().split('/').includes('.git');
}

/** A project that lives in `fixtures/app` is not test data for that; but a `workdir` of `tests` holds tests. */
function nameInProject({ workdir }: Task, file: string): string {
  return file.startsWith(`${workdir}/`) ? path.relative(path.dirname(workdir), file) : file;
}

/** Globs are relative to `workdir`. One that names a folder covers all that is in it. */
function matcher({ workdir }: Task, globs: readonly string[]): (file: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (file) => matches(path.relative(workdir, file));
}
