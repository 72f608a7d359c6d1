import path from 'node:path';
import { FILE_ROLES, type FileRole } from './ecosystem.ts';
import { foldersAbove } from './paths.ts';
import { ecosystemOf, joined } from './registry.ts';
import type { SourceFiles } from './source-files.ts';
import type { TestCase } from './tally.ts';

/** What a file is for, whether or not it exists yet. Undefined for product code. */
export type RoleOf = (file: string) => FileRole | undefined;

const PATTERNS = new Map(FILE_ROLES.map((role) => [role, joined(({ roles }) => roles?.[role])]));
/** Past this many, a file's name alone decides. */
const MAX_FILES_TO_READ = 5000;

/** What a file's path alone suggests. */
export function roleByPath(file: string): FileRole | undefined {
  return FILE_ROLES.find((role) => PATTERNS.get(role)!.test(file));
}

export function isOfTests(role: FileRole | undefined): boolean {
  return role === 'test' || role === 'likely test' || role === 'helper' || role === 'mock' || role === 'test data';
}

/**
 * Gives each file its role: by its name, unless a run's `tests` and the file's content say otherwise. That a run did
 * not collect a file is never enough, since it may have been cut short or have covered a part of the tree.
 * `scripts` are the files that the test command runs as programs.
 */
export async function findRoles(
  sources: SourceFiles,
  tests: readonly TestCase[] = [],
  scripts: ReadonlySet<string> = new Set(),
): Promise<RoleOf> {
  const byName = rolesByName(sources);
  const collected = Map.groupBy(
    tests.filter(({ file }) => file),
    ({ file }) => file!,
  );
  const ran = new Set(tests.map((test) => test.path[0]));
  const isDoubtful = (file: string): boolean =>
    PATTERNS.get('likely test')!.test(file) &&
    byName(file) === 'likely test' &&
    Boolean(ecosystemOf(file)?.runners?.some(({ name }) => ran.has(name)));
  const unnamed = [...collected.keys()].filter((file) => !byName(file));

  const proven = new Map<string, FileRole | undefined>();
  for (const file of [...unnamed, ...sources.paths.filter(isDoubtful)].slice(0, MAX_FILES_TO_READ)) {
    const ecosystem = ecosystemOf(file);
    const text = await sources.text(file);
    if (!text || !ecosystem?.declaresTests) continue;
    // A runner also names source files: for a crash, a doctest or a linter's complaint.
    const isNamed = byName(file) !== undefined;
    const hasTests = ecosystem.declaresTests(text, collected.get(file) ?? [], isNamed);
    proven.set(file, hasTests && (isNamed || !ecosystem.testsItself?.(file, text, sources)) ? 'test' : undefined);
  }
  return (file) => {
    const role = proven.has(file) ? proven.get(file) : byName(file);
    return scripts.has(file) && (!role || role === 'dependency list') ? 'test script' : role;
  };
}

function rolesByName({ paths, workdir }: SourceFiles): RoleOf {
  const manifests = paths.filter((file) => PATTERNS.get('manifest')!.test(file));
  const projects = new Set([workdir, ...manifests.map((file) => path.dirname(file))]);
  return (file) => {
    // A project that lives in `fixtures/app` is not test data for that; but a `workdir` of `tests` holds tests.
    const top = file.startsWith(`${workdir}/`) ? path.dirname(workdir) : '.';
    const inner = foldersAbove(file).filter(
      (folder) => projects.has(folder) && (top === '.' || folder.startsWith(`${top}/`)),
    );
    const names = [...new Set([top, ...inner])].map((folder) =>
      folder === '.' ? file : file.slice(folder.length + 1),
    );
    return FILE_ROLES.find((role) => names.some((name) => PATTERNS.get(role)!.test(name)));
  };
}
