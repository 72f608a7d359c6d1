// What led up to the tree as it stands: the branch under repair, or else the commit that broke the tests.
import { type Block, blocksOf } from '../brief/blocks.ts';
import type { Intent } from '../brief/intent.ts';
import { identifiersIn } from '../brief/words.ts';
import type { Installer } from '../dependencies/installer.ts';
import { isDependencyFile } from '../dependencies/projects.ts';
import { stemOf } from '../ecosystems/paths.ts';
import { isOfTests, type RoleOf } from '../ecosystems/roles.ts';
import { type Change, differs, textOf } from '../workspace/change.ts';
import { type Edit, editsAmong } from '../workspace/edits.ts';
import { changesSince } from '../workspace/revisions.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Patch } from './evidence.ts';
import { surplus } from './inspect/surplus.ts';
import { movedBack } from './moved-back.ts';

/** A shorter line, such as `} else {`, comes and goes with any edit. */
const MIN_LINE_CHARS = 10;
/** A diff may place the same edit a few tokens apart. */
const SLACK = 3;

/** How a patch stands to the past, and what of that a person must decide. */
export async function againstIntent(
  changes: readonly Change[],
  intent: Intent | undefined,
  { tree, installer }: { tree: Tree; installer: Installer },
  roleOf: RoleOf,
): Promise<Pick<Patch, 'undoes' | 'orphans' | 'decisions'>> {
  if (!intent || changes.length === 0) return { undoes: [], orphans: [], decisions: [] };
  const touched = new Set(intent.changes.map(({ path }) => path));
  const paths = changes.map(({ path }) => path).filter((path) => intent.kind === 'branch' || touched.has(path));
  const undoes = paths.length > 0 ? filesUndone(changes, (await changesSince(tree, intent.from, paths)) ?? []) : [];
  if (intent.kind !== 'branch') return { undoes, orphans: [], decisions: [] };

  const orphans = filesOfOrphans(changes, intent.changes, (file) => isOfTests(roleOf(file)));
  const projects = changes.some(({ path }) => isDependencyFile(path)) ? await installer.projects() : [];
  const decisions = [
    ...(await movedBack(projects, tree, intent.changes, changes)).map(
      (name) => `it moves ${name} back from where the branch put it`,
    ),
    ...undoes.map((file) => `it undoes a change that the branch made to ${file}`),
    ...orphans.map((file) => `it drops the tests in ${file} of what the branch removed`),
  ];
  return { undoes, orphans, decisions };
}

/**
 * Whether a failure at the merge base would mean anything. It would not if the branch changed the dependencies, since
 * the base would run with the wrong ones. `changes` is empty when there were too many to read.
 */
export function canRunAtBase({ changes }: Intent, roleOf: RoleOf): boolean {
  const isOfDependencies = ({ path }: Change): boolean =>
    ['manifest', 'lockfile', 'dependency list'].includes(roleOf(path) ?? '');
  return changes.length > 0 && !changes.some(isOfDependencies);
}

/** The files in which the patch puts back what was changed. Each `earlier` change leads up to the tree as it stands. */
function filesUndone(changes: readonly Change[], earlier: readonly Change[]): string[] {
  const byPath = new Map(earlier.map((change) => [change.path, change]));
  return changes
    .filter((change) => byPath.has(change.path) && undoes(change, byPath.get(change.path)!))
    .map(({ path }) => path);
}

function undoes(change: Change, earlier: Change): boolean {
  if (!differs({ ...change, before: earlier.before })) return true;
  const [then, now, patched] = [earlier.before, change.before, change.after].map(textOf) as [string, string, string];
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.replace(/\s/g, ''));
  const removed = new Set(surplus(linesOf(now), linesOf(then)).filter(({ length }) => length >= MIN_LINE_CHARS));
  if (surplus(linesOf(now), linesOf(patched)).some((line) => removed.has(line))) return true;

  // By tokens, for a line that was changed in two ways, of which the patch undoes one.
  const tokensOf = (text: string): string[] => text.match(/\w+|\S/g) ?? [];
  const made = editsAmong(tokensOf(then), tokensOf(now));
  const reverses = (edit: Edit, old: Edit): boolean =>
    Math.abs(edit.oldAt - old.newAt) <= SLACK &&
    String(edit.removed) === String(old.added) &&
    String(edit.added) === String(old.removed);
  return editsAmong(tokensOf(now), tokensOf(patched)).some((edit) => made.some((old) => reverses(edit, old)));
}

/** The test files from which the patch drops only tests that name a file or a declaration that was removed. */
function filesOfOrphans(
  changes: readonly Change[],
  earlier: readonly Change[],
  isTest: (file: string) => boolean,
): string[] {
  const sources = earlier.filter(({ path }) => !isTest(path));
  const declared = (side: 'before' | 'after'): string[] =>
    sources.flatMap((change) => {
      const blocks = blocksOf(change.path, textOf(change[side]), false).filter(
        ({ kind, parent }) => kind !== 'value' || !parent,
      );
      return change[side] ? [stemOf(change.path), ...blocks.flatMap(({ name }) => name ?? [])] : [];
    });
  const kept = new Set(declared('after'));
  const gone = declared('before').filter((name) => !kept.has(name));
  const namesGone = (text: string): boolean =>
    gone.some((name) => identifiersIn(text).has(name) || text.includes(`/${name}`));

  const dropsOnlyOrphans = (change: Change): boolean => {
    const testsIn = (state: Change['after']): Block[] =>
      blocksOf(change.path, textOf(state), true).filter(({ kind }) => kind === 'test' || kind === 'function');
    const whole = (block: Block): string => [block.text, ...block.children.map(whole)].join('\n');
    const left = new Set(testsIn(change.after).map(({ name }) => name));
    const dropped = testsIn(change.before).filter(({ name }) => !left.has(name));
    return dropped.length > 0 && dropped.every((block) => namesGone(whole(block)));
  };
  return changes
    .filter((change) => isTest(change.path) && gone.length > 0 && dropsOnlyOrphans(change))
    .map(({ path }) => path);
}
