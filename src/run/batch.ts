import { availableParallelism } from 'node:os';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import pLimit, { type LimitFunction } from 'p-limit';
import { RunBudget, TaskBudget } from '../agent/budget.ts';
import { Clock } from '../agent/clock.ts';
import { Meter } from '../agent/meter.ts';
import type { Model } from '../model/model.ts';
import { createModels } from '../model/models.ts';
import type { Person } from '../permission/person.ts';
import { claimOutFolder } from '../report/out-folder.ts';
import { writeReports } from '../report/write-reports.ts';
import { type Site, siteKey } from '../sandbox/site.ts';
import type { Reported } from '../suite/lead.ts';
import { messageOf, UsageError } from '../task/errors.ts';
import type { Environment, Task } from '../task/task.ts';
import { type Event, FORMAT_VERSION, type Result, type RunInfo, type Summary } from '../transcript/format.ts';
import { type Outcome, Transcript } from '../transcript/transcript.ts';
import { hasVerifiedPatch } from '../transcript/verdict.ts';
import { decide } from '../verify/decide/decide.ts';
import { type Conclusion, type Interruption, rulesOf } from '../verify/evidence.ts';
import { isWithin, realPath } from '../workspace/paths.ts';
import { type Snapshot, takeSnapshot } from '../workspace/snapshot.ts';
import { makeTempFolder } from '../workspace/temp-folder.ts';
import { applyResults } from './apply.ts';
import { FILE_KINDS } from './file-kinds.ts';
import { NO_PAST_FLAKES } from './flake-record.ts';
import { type History, readHistory } from './history.ts';
import { dropIfJudged, keep } from './kept.ts';
import { interruptionOf, runTask } from './run-task.ts';
import { secretsOf } from './secrets.ts';
import { Shared } from './shared.ts';

export interface BatchOptions {
  /** Absolute, as is `history`. */
  out: string;
  env: Environment;
  signal: AbortSignal;
  version: string;
  concurrency?: number;
  shard?: { index: number; count: number };
  history?: string;
  /** The failures in the red CI job's reports. */
  failed?: readonly Reported[];
  maxCost?: number;
  apply?: boolean;
  person?: Person;
  onEvent?: (task: string, event: Event) => void;
  /** Judge this patch, and ask no model for one. */
  patch?: Buffer;
  /** Answers in place of every model, and says where its replies come from. */
  replay?: { model: Model; source: string; demo?: boolean };
}

interface Batch extends Omit<BatchOptions, 'history'> {
  run: RunInfo;
  history: History | undefined;
  hide: string[];
  budget: RunBudget;
  cleanUps: Promise<void>[];
  models: (id: string) => Model;
}

/** Runs the tasks side by side, and writes every output. It resolves also when it is cancelled. */
export async function runBatch(all: readonly Task[], options: BatchOptions): Promise<Summary> {
  const { out, env, signal, version, shard, replay } = options;
  const started = new Date();
  // Left alone, V8 lets the garbage of finished tasks grow to several times the live heap.
  if (all.length > 1) setFlagsFromString('--heap-growing-percent=30');
  const tasks = shard ? shardOf(all, shard) : all;
  const run: RunInfo = {
    version,
    started: started.toISOString(),
    expected: tasks.map((task) => task.name),
    shard: shard && { ...shard, all: all.map((task) => task.name) },
    repository: env.GITHUB_REPOSITORY ?? env.CI_PROJECT_PATH ?? path.basename(all[0]?.root ?? ''),
    replay: replay?.source,
    demo: replay?.demo,
  };
  const batch: Batch = {
    ...options,
    run,
    history: options.history === undefined ? undefined : await readHistory(options.history, tasks),
    hide: [...new Set([out, options.history, ...all.map((task) => task.file)].filter((file) => file !== undefined))],
    budget: new RunBudget(options.maxCost),
    cleanUps: [],
    models: replay ? () => replay.model : createModels(env),
  };

  const held = tasks.find((task) => isWithin(realPath(out), task.root));
  if (held) throw new UsageError(`--out ${out} holds the project itself. Give the results a folder of their own.`);
  const claim = await claimOutFolder(out, run.expected, () =>
    [...(batch.history?.tasks.values() ?? [])].flatMap((earlier) => keep(out, earlier)),
  );
  try {
    const limit = pLimit(options.concurrency ?? Math.min(4, availableParallelism()));
    const results = await runAll(tasks, batch, limit);
    const verified = options.apply ? results.filter(({ verdict }) => hasVerifiedPatch(verdict)) : [];
    const verify = (task: Task, patch: Buffer): Promise<Result> => verifyAside(task, patch, batch);
    const notApplied =
      verified.length > 0 ? await applyResults({ tasks: all, results, out, signal, limit, verify }) : undefined;
    for (const { notes } of verified) notes.push(notApplied ?? 'Applied to your working tree.');
    const ms = Date.now() - started.getTime();
    const summary: Summary = { version: FORMAT_VERSION, run: { ...run, ms, notApplied }, tasks: results };
    const isInEveryProject = tasks.every(({ root }) => isWithin(root, realPath(out)));
    await writeReports(out, summary, isInEveryProject ? undefined : out).catch((error: unknown) => {
      if (verified.length === 0 || notApplied) throw error;
      const names = verified.map(({ name }) => name).join(', ');
      throw new Error(`${messageOf(error)}\nYour working tree has been patched all the same, for ${names}.`);
    });
    return summary;
  } finally {
    claim.release();
    await Promise.all(batch.cleanUps);
  }
}

function runAll(tasks: readonly Task[], batch: Batch, limit: LimitFunction): Promise<Result[]> {
  const remove = (taken: Promise<Snapshot>): Promise<void> =>
    taken.then(
      (snapshot) => snapshot.remove(),
      () => {},
    );
  const snapshots = new Shared(tasks, ({ root }) => root, remove);
  const sites = new Shared<Site>(tasks, siteKey, (site) => site.dispose());
  // Tasks that have not started would keep a site, and a slow copy in it, going.
  batch.signal.addEventListener('abort', () => tasks.forEach((task) => void sites.release(task)));
  return limit.map(tasks, async (task) => {
    const result = await runOne(task, batch, snapshots, sites);
    // Removing a large tree is slow, and holds up no result.
    batch.cleanUps.push(sites.release(task).then(() => snapshots.release(task)));
    await dropIfJudged(batch.out, result);
    return result;
  });
}

/** Never rejects, so that one task cannot take another down. */
async function runOne(
  task: Task,
  batch: Batch,
  snapshots: Shared<Promise<Snapshot>>,
  sites: Shared<Site>,
): Promise<Result> {
  const { env, models, budget, signal, history } = batch;
  const transcript = new Transcript(batch.out, task.name, (event) => batch.onEvent?.(task.name, event));
  const earlier = history?.tasks.get(task.name);
  const pastFlakes = history?.flakes ?? NO_PAST_FLAKES;
  const clock = new Clock(task.limits.time, signal);
  const outcomeOf = (interruption: Interruption): Outcome => {
    const { verdict, reason } = decide({
      rules: rulesOf(task, false, pastFlakes),
      timeLeft: 0,
      unpatched: [],
      patches: [],
      interruption,
    }) as Conclusion;
    return {
      verdict,
      reason,
      base: { lastGreen: earlier?.result.base?.lastGreen },
      flakeRecord: earlier?.result.flakeRecord,
    };
  };
  try {
    transcript.redactor.learn(await secretsOf(task, env));
    transcript.record({ type: 'start', version: FORMAT_VERSION, task: { ...task }, run: batch.run });
    if (signal.aborted) return transcript.finish(outcomeOf(interruptionOf(signal.reason, signal)));
    if (budget.exhausted)
      return transcript.finish(outcomeOf({ kind: 'skipped', reason: `Not started. ${budget.exhausted}.` }));
    if (history?.problem) transcript.record({ type: 'note', text: history.problem });

    const meter = new Meter(new TaskBudget(task, budget, models), transcript);
    return await snapshots
      .of(task, () => takeSnapshot(task.root, { ...batch, kinds: FILE_KINDS }))
      .then((snapshot) => runTask({ ...batch, task, snapshot, sites, transcript, clock, meter, earlier, pastFlakes }))
      .catch((error: unknown) => transcript.finish(outcomeOf(interruptionOf(error, signal))));
  } catch (error) {
    return {
      ...transcript.totals,
      ...outcomeOf({ kind: 'failed', reason: `The task could not be recorded: ${messageOf(error)}` }),
    };
  } finally {
    clock.stop();
  }
}

/** Judges a patch outside the results, with no request. */
async function verifyAside(task: Task, patch: Buffer, batch: Batch): Promise<Result> {
  batch.onEvent?.(task.name, { type: 'phase', time: new Date().toISOString(), text: 'Verifying all patches together' });
  const folder = makeTempFolder(task.root, batch.env);
  const aside = { ...batch, out: folder.path, patch, history: undefined, onEvent: undefined, budget: new RunBudget() };
  const [result] = await runAll([task], aside, pLimit(1)).finally(() => folder.remove());
  return result!;
}

/** By name, so that every machine splits alike whatever order it finds the files in. */
function shardOf(tasks: readonly Task[], { index, count }: { index: number; count: number }): Task[] {
  return tasks.toSorted((a, b) => (a.name < b.name ? -1 : 1)).filter((_, position) => position % count === index - 1);
}
