// What a failed command wanted, and no patch can give it. The host's files are the evidence.
import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { ECOSYSTEMS } from '../ecosystems/registry.ts';
import { isWritable } from '../sandbox/foreign.ts';
import { withArguments } from '../sandbox/quote.ts';
import { runCommand } from '../sandbox/run-command.ts';
import type { Sandboxes } from '../sandbox/sandbox.ts';
import type { Task } from '../task/task.ts';
import { isWithin, lineage, realPath } from '../workspace/paths.ts';
import type { Tree } from '../workspace/tree.ts';
import { entriesOf, textIn } from '../workspace/walk.ts';

export interface Scene {
  task: Task;
  tree: Tree;
  sandboxes: Sandboxes;
}

const NOT_FOUND =
  /ENOENT|no such file|not ?found|(does|did) ?n.t (exist|contain)|(cannot|can.t|could not|failed to|unable to) (find|open|read|load|resolve|import)|No module named|No rule to make/i;
const MAX_NAMES = 200;
const FIND_UNSEEN = 'for path; do [ -e "$path" ] || { printf %s "$path"; break; }; done';

const PRIVILEGED = /\b([lf]?chown|set(e|re|res)?[ug]id|setgroups|chroot|mknod|mount|listen|bind)(Sync)?\b/i;
const DENIED = /\b(EPERM|EACCES)\b|operation not permitted|permission denied/i;
/** A sandbox knows no user but its own. */
const NO_SUCH_USER = /(chown|set\w*[ug]id)[^]*invalid argument|EINVAL.*(chown|set\w*[ug]id)/i;
const ELSEWHERE = 'List such tests under `known`, do such a step before the run, or set `sandbox: none`.';

export async function outOfReach(lines: string[], scene: Scene, testsFailed: boolean): Promise<string | undefined> {
  const misses = lines.filter((line) => NOT_FOUND.test(line));
  const submodule = missingSubmodule(lines, misses, scene.tree, testsFailed);
  if (submodule)
    return `The submodule ${submodule} is not checked out. Run \`git submodule update --init --recursive\` first.`;
  return scene.task.sandbox === 'none' ? undefined : (lackOfPowers(lines) ?? outsideTheTree(misses, scene));
}

/** A compiler names only the header that it misses, so where nothing ran, any empty submodule is to blame. */
function missingSubmodule(
  lines: string[],
  misses: string[],
  { root, repositories }: Tree,
  testsFailed: boolean,
): string | undefined {
  if (misses.length === 0) return undefined;
  const empty = repositories
    .flatMap((folder) => {
      const listed = textIn(join(root, folder, '.gitmodules')).match(/(?<=^\s*path ?= ?)\S.*/gm) ?? [];
      return listed.map((path) => join(folder, path));
    })
    .filter((path) => existsSync(join(root, path)) && entriesOf(join(root, path)).length === 0);
  const words = new Set(misses.flatMap((line) => line.match(/[\w-]+/g) ?? []));
  const lacksHeader = !testsFailed && misses.some((line) => /\.h(h|pp|xx)?\b/.test(line));
  const isNamed = (path: string): boolean =>
    words.has(basename(path)) || (testsFailed ? misses : lines).some((line) => line.includes(path));
  return empty.find(isNamed) ?? (lacksHeader ? empty.join(' or ') : undefined);
}

/** Only what the user may do outside counts. Anything else fails there too. */
function lackOfPowers(lines: string[]): string | undefined {
  const needsRoot = lines.find((line, index) => {
    if (/^sudo: .*(no new privileges|owned by uid|effective uid|set\w*[ug]id)/.test(line)) return true;
    if (process.getuid?.() !== 0 || !(DENIED.test(line) || /invalid argument|EINVAL/i.test(line))) return false;
    // Python names the call on a line above its error.
    const text = lines.slice(Math.max(0, index - 2), index + 1).join('\n');
    return DENIED.test(line) ? PRIVILEGED.test(text) : NO_SUCH_USER.test(text);
  });
  if (needsRoot) return `The sandbox has none of root's powers: "${needsRoot}". ${ELSEWHERE}`;
  const isOpenOutside = (path: string): boolean => isWritable(lineage(path).find((each) => existsSync(each)) ?? '/');
  const write = lines.find(
    (line) => /EROFS|read-only file system/i.test(line) && line.match(/(?<![\w.])\/[^\s'"‘’`:]+/g)?.some(isOpenOutside),
  );
  return write && `The sandbox cannot write to the system or a toolchain: "${write}". ${ELSEWHERE}`;
}

/** A file or package that was missed, that the host has, and that a sandbox does not see. */
async function outsideTheTree(misses: string[], { task, tree, sandboxes }: Scene): Promise<string | undefined> {
  const workdir = join(tree.root, task.workdir);
  const namesIn = (pattern: RegExp): string[] => {
    const text = misses
      .filter((line) => pattern.test(line))
      .join('\n')
      .replaceAll('file://', '');
    return [...new Set(text.match(/(?<=['"`‘])[^\s'"`‘’]+(?=['"`’])|[\w.@-]*\/[\w.@/-]*\w/g))].slice(0, MAX_NAMES);
  };
  // A route may be named like a top folder, and an earlier run may have left a file in /tmp.
  const files = namesIn(/./)
    .map((name) => resolve(workdir, name))
    .filter((path) => !/^(\/tmp)?\/[^/]*$/.test(path));
  const folders = [...new Set([workdir, ...files.filter((path) => isWithin(tree.root, path))].flatMap(lineage))];
  const search = { namesIn, folders, tree, hostPath: sandboxes.hostPath };
  const packages = ECOSYSTEMS.flatMap((ecosystem) => ecosystem.hostPackages?.(search) ?? []);
  const outside = [...packages.map(({ path }) => path), ...files].filter(
    (path) => existsSync(path) && !isWithin(tree.root, realPath(path)) && !/^\/(proc|dev)\//.test(path),
  );
  if (outside.length === 0) return undefined;
  const sandbox = await sandboxes.open();
  const { stdout: unseen } = await runCommand(sandbox, withArguments(FIND_UNSEEN, ...outside)).finally(sandbox.close);
  if (!unseen) return undefined;
  const what = isWithin(tree.root, unseen)
    ? `${relative(tree.root, unseen)} leads to ${realPath(unseen)}, which`
    : unseen;
  const cure = packages.find(({ path }) => path === unseen)?.cure ?? 'Put a copy in the tree, and use that';
  return `${what} is outside the tree, where the sandbox cannot see it. ${cure}.`;
}
