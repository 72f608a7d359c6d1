// `--apply`. Each patch was verified alone and for its own task, which says nothing of them all together.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { LimitFunction } from 'p-limit';
import { messageOf } from '../task/errors.ts';
import { folderOf } from '../task/folder-name.ts';
import type { Task } from '../task/task.ts';
import type { Result } from '../transcript/format.ts';
import { FAILING_TESTS } from '../transcript/result.ts';
import { hasVerifiedPatch, isGreen } from '../transcript/verdict.ts';
import { applyChanges, combinePatches } from '../workspace/apply.ts';
import { type Change, differs, stateOf } from '../workspace/change.ts';
import { makePatch } from '../workspace/patch.ts';
import { isWithin } from '../workspace/paths.ts';

interface Applying {
  /** Every task, also those of other shards. */
  tasks: readonly Task[];
  results: readonly Result[];
  out: string;
  signal: AbortSignal;
  limit: LimitFunction;
  /** Judges a patch for a task, as `agent-run verify` does. */
  verify(task: Task, patch: Buffer): Promise<Result>;
}

/** Applies every verified patch, or none. Resolves with the reason when they were not applied. */
export async function applyResults(applying: Applying): Promise<string | undefined> {
  const { tasks, results, out, signal, limit } = applying;
  const verified = new Set(results.filter(({ verdict }) => hasVerifiedPatch(verdict)).map(({ name }) => name));
  try {
    signal.throwIfAborted();
    const patches = await limit.map(
      tasks.filter(({ name }) => verified.has(name)),
      async ({ name, root }) => ({ name, root, patch: await readFile(path.join(out, folderOf(name), 'fix.patch')) }),
    );
    const changes = await combinePatches(patches);
    const problems = await limit.map(tasks, (task) => {
      const others = patches.filter(({ root }) => isWithin(task.root, root) || isWithin(root, task.root));
      const own = patches.find(({ name }) => name === task.name);
      const isAlone = others.every(({ root, patch }) => root === own?.root && patch.equals(own.patch));
      return isAlone ? undefined : problemWith(changes, task, applying);
    });
    signal.throwIfAborted();
    const problem = problems.find(Boolean) ?? editedSince(changes);
    if (problem) throw new Error(problem);
    await applyChanges(changes, [...new Set(patches.map(({ root }) => root))]);
    return undefined;
  } catch (error) {
    return `No patch was applied, and your files are as they were: ${messageOf(error)}`;
  }
}

/** The task must fare no worse with all the changes than its own result says. */
async function problemWith(all: readonly Change[], task: Task, applying: Applying): Promise<string | undefined> {
  const inTree = all.filter((change) => isWithin(task.root, change.path));
  const changes = inTree.map((change) => ({ ...change, path: path.relative(task.root, change.path) }));
  if (changes.length === 0) return undefined;
  // Each change has met the rules and the review of its own task, so only the runs are repeated.
  const editable = changes.map((change) => path.relative(task.workdir, change.path));
  const together = await applying.verify({ ...task, editable, review: 'never' }, await makePatch(task.root, changes));
  const alone = applying.results.find(({ name }) => name === task.name);
  return holds(alone, together) ? undefined : `with all of them, the task ${task.name} fares worse. ${together.reason}`;
}

function holds(alone: Result | undefined, together: Result): boolean {
  if (isGreen(together.verdict)) return true;
  if (together.verdict === 'error') return alone?.verdict === 'error';
  if (alone && isGreen(alone.verdict)) return false;
  const mended = ({ failures }: Result): string[] =>
    failures.filter(({ after }) => after === 'passed').map(({ name }) => name);
  const stillMended = new Set(mended(together));
  if (alone?.verdict === 'partial')
    return together.verdict === 'partial' && mended(alone).every((name) => stillMended.has(name));
  return together.checks.every(({ name, passed }) => passed || name === FAILING_TESTS);
}

/** The runs above take time, in which the user may have saved one of these files. */
function editedSince(changes: readonly Change[]): string | undefined {
  const edited = changes.find((change) => differs({ ...change, after: stateOf('/', change.path.slice(1)) }));
  return edited && `${edited.path} has been edited meanwhile.`;
}
