import path from 'node:path';
import picomatch from 'picomatch';
import type { FileRole } from '../ecosystems/ecosystem.ts';
import type { Reach } from '../ecosystems/inline-tests.ts';
import { ecosystemOf, isCode } from '../ecosystems/registry.ts';
import { findRoles, type RoleOf } from '../ecosystems/roles.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import type { Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import type { SuiteRun } from './suite-run.ts';
import { findTestScripts } from './test-scripts.ts';

export interface Protection {
  /** Why a fix may not change the file, such as "a test"; undefined when it may. */
  reason: (file: string) => string | undefined;
  /** The task file allows changes, even to tests inside the file. */
  isEditable: (file: string) => boolean;
  /** Listing the file under `editable` would allow changes. */
  isLiftable: (file: string) => boolean;
  /** A proposal may change it. */
  isUnlockable: (file: string) => boolean;
  /** Tests may be added in it with no unlocking: it is a test file, or test data that is not there yet. */
  takesNewTests: (file: string) => boolean;
  roleOf: RoleOf;
  /** What the run shows of the tests inside a source file. */
  reachOf: (file: string) => Reach;
}

const REASONS: Record<FileRole, string | undefined> = {
  'installed dependency': 'an installed dependency',
  'CI file': 'a CI file',
  lockfile: 'a lockfile',
  mock: 'a mock',
  'test data': 'a snapshot or test data',
  test: 'a test',
  'likely test': 'a test',
  'test script': 'a test script or its configuration',
  helper: 'a helper of the tests',
  manifest: 'a manifest',
  'runner configuration': 'test runner configuration',
  'check configuration': "a check's configuration",
  'dependency list': undefined,
};

/** `baseline` is a run of the unpatched tests, which shows where the runner finds them. */
export async function createProtection(task: Task, tree: Tree, baseline: SuiteRun): Promise<Protection> {
  const sources = new SourceFiles(tree, task.workdir);
  const roleOf = await findRoles(sources, baseline.tests, await findTestScripts(task, tree));
  const isListed = matcher(task, task.protect);
  const isEditable = matcher(task, task.editable);
  const isLiftable = (file: string): boolean => !isGitData(file) && !tree.isHidden(file);
  const isUnlockable = (file: string): boolean =>
    isLiftable(file) && !isListed(file) && roleOf(file) !== 'CI file' && roleOf(file) !== 'installed dependency';
  return {
    reason(file) {
      if (!isLiftable(file)) return isGitData(file) ? "git's own data" : 'hidden from the sandbox';
      if (isEditable(file)) return undefined;
      const role = roleOf(file);
      return isListed(file) ? 'listed under protect' : role && REASONS[role];
    },
    isEditable,
    isLiftable,
    isUnlockable,
    takesNewTests(file) {
      const role = roleOf(file);
      const isTest = role === 'test' || role === 'likely test';
      return isUnlockable(file) && (sources.has(file) ? isTest && isCode(file) : isTest || role === 'test data');
    },
    roleOf,
    reachOf: reachIn(baseline, task.test),
  };
}

function reachIn({ tests }: SuiteRun, command: string): (file: string) => Reach {
  const collected = new Set(tests?.map(({ file }) => file));
  const unplaced = new Set(tests?.filter(({ file }) => !file).map((test) => test.path[0]));
  const isPartial = !tests || tests.some(({ kind }) => kind === 'made-up');
  return (file) => {
    if (collected.has(file)) return 'collected';
    const mayBeUnplaced = ecosystemOf(file)?.runners?.some(({ name }) => unplaced.has(name));
    return isPartial || mayBeUnplaced || command.includes(path.basename(file)) ? 'possible' : 'none';
  };
}

function isGitData(file: string): boolean {
  return file.toLowerCase().split('/').includes('.git');
}

/** Globs are relative to `workdir`. One that names a folder covers all that is in it. */
export function matcher({ workdir }: Task, globs: readonly string[]): (file: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (file) => matches(path.relative(workdir, file));
}
