import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { faultsOf, isRed, type SuiteRun } from '../suite/suite-run.ts';
import { messageOf } from '../task/errors.ts';
import type { Task } from '../task/task.ts';
import type { Result } from '../transcript/format.ts';
import { taskFile } from '../transcript/read-file.ts';
import { readResults } from '../transcript/read.ts';
import { hasSoundPatch, patchName, type Verdict } from '../transcript/verdict.ts';
import { REVIEW } from '../verify/decide/clearance.ts';
import { type Conclusion, type Ending, isNeed } from '../verify/evidence.ts';
import type { Gatherer } from '../verify/gatherer.ts';
import { offerOfDiff } from '../verify/offer.ts';
import type { Tester } from '../verify/tester.ts';
import type { Tree } from '../workspace/tree.ts';
import { type PastFlakes, pastFlakesIn } from './flake-record.ts';
import type { Earlier, Job } from './job.ts';
import { readKept } from './kept.ts';

/** The model had its chance, and the same files would give it no better one. */
const SPENT: readonly Verdict[] = ['partial', 'not-fixed', 'rejected', 'blocked', 'needs-human'];

export interface History {
  tasks: Map<string, Earlier>;
  flakes?: PastFlakes;
  /** Why there is none. */
  problem?: string;
}

/** Reads all at once, since the folder may be the one that this run is about to write. */
export async function readHistory(folder: string, tasks: readonly Task[]): Promise<History> {
  const history: History = { tasks: new Map() };
  try {
    const names = new Set(tasks.map((task) => task.name));
    for (const name of names) {
      const kept = readKept(folder, name);
      if (kept) history.tasks.set(name, kept);
    }
    history.flakes = pastFlakesIn([...history.tasks.values()].map(({ result }) => result));
    if (history.tasks.size === names.size) return history;
    const results = readResults(folder);
    history.flakes = pastFlakesIn(results.tasks, results.run.started);
    for (const result of results.tasks.filter(({ name }) => names.has(name) && !history.tasks.has(name))) {
      const file = taskFile(folder, result.name, patchName(result.verdict));
      history.tasks.set(result.name, { result, patch: file ? await readFile(file) : undefined });
    }
  } catch (error) {
    history.problem = `No history was used: ${messageOf(error)}`;
  }
  return history;
}

/** Offers what an earlier run found for the same failure. Undefined means that the model should try. */
export async function recall(
  job: Job,
  tester: Tester,
  gatherer: Gatherer,
  before: SuiteRun,
): Promise<Ending | undefined> {
  const { task, earlier, transcript } = job;
  const { tree } = tester;
  if (!earlier?.result.base?.failure) return undefined;
  const isSame = (run: SuiteRun): boolean => earlier.result.base?.failure === hashOfFailure(run);
  // A head start may have seen only some of the failures. Only a patch, which is verified anew, may be taken on that.
  const isEnough = hasSoundPatch(earlier.result.verdict) && isSame(before);
  if (!isSame(before.focused && !isEnough ? await tester.baseline() : before)) return undefined;
  const { result, patch } = earlier;
  const stored = result.base?.tree;
  const isSameTree =
    stored !== undefined && [task, asFirstReleased(task)].some((each) => stored === hashOfTree(each, tree));
  const note = (text: string): void => transcript.record({ type: 'note', text });

  if (!hasSoundPatch(result.verdict)) {
    if (!isSameTree || !SPENT.includes(result.verdict)) return undefined;
    return { kind: 'remembered', result };
  }
  if (patch) {
    const wasAllowed = result.checks.some(({ name, passed }) => name === REVIEW && passed);
    const review = wasAllowed
      ? ({ answer: 'allow', reason: 'An earlier run reviewed this patch.' } as const)
      : undefined;
    const { explanation, proposal } = result;
    await gatherer.offer({
      ...(await offerOfDiff(tree, patch, 'history')),
      review,
      explanation,
      unlocked: proposal?.unlocked,
    });
    const ending: Ending = { kind: 'stopped', reason: 'The model was not asked again', denials: [], cutShort: false };
    if (!isNeed(await gatherer.gather())) return ending;
    const isPartial = (await gatherer.conclude(ending)).verdict === 'partial';
    if (isPartial && isSameTree) return ending;
    await gatherer.offer(undefined);
    // On other files the model may get further. If it does not, this patch is still in the evidence.
    if (isPartial) return undefined;
  }
  note("An earlier run's patch is missing or no longer verifies.");
  return undefined;
}

/** What a later run, and `publish`, need to know of the tree that this result is for. */
export async function marksForHistory(job: Job, tree: Tree, conclusion: Conclusion): Promise<Result['base']> {
  const { verdict, before, cutShort } = conclusion;
  const isPublishable = verdict === 'passed' || hasSoundPatch(verdict);
  const uncommitted = (isPublishable && (await tree.hasUncommitted())) || undefined;
  const lastGreen = verdict === 'passed' && !uncommitted ? tree.head : job.earlier?.result.base?.lastGreen;
  const marks = { commit: tree.head, uncommitted, lastGreen };
  if (job.patch || !before || !isRed(before)) return marks;
  const isSpent = SPENT.includes(verdict) && !cutShort;
  return { ...marks, failure: hashOfFailure(before), tree: isSpent ? hashOfTree(job.task, tree) : undefined };
}

function hashOfFailure(run: SuiteRun): string {
  return hash(
    faultsOf(run)
      .map((test) => test.id)
      .sort(),
  );
}

/** Covers the task too: another model, prompt, rule or limit deserves another try. */
function hashOfTree({ root: _root, file: _file, ...task }: Partial<Task>, tree: Tree): string {
  return hash([task, tree.fingerprint()]);
}

/** The keys that release 0.1.0 hashed, in its order. A task that uses a newer key keeps that, and so matches none. */
function asFirstReleased(task: Task): Partial<Task> {
  const entries = Object.entries(task).flatMap(([key, value]): [string, unknown][] => {
    if (key === 'reviewer') return [['review', task.review ?? 'auto']];
    const isUnused = (key === 'checks' || key === 'known') && task[key].length === 0;
    return isUnused || key === 'hasCostLimit' ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}

function hash(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}
