import path from 'node:path';
import { createProgress } from '../../report/progress.ts';
import { terminalOf } from '../../report/terminal.ts';
import { summaryJson } from '../../report/write-reports.ts';
import { type BatchOptions, runBatch } from '../../run/batch.ts';
import { UsageError } from '../../task/errors.ts';
import { type LoadOptions, loadTasks } from '../../task/load.ts';
import type { Environment, Task } from '../../task/task.ts';
import type { Summary } from '../../transcript/format.ts';
import { exitCodeOf, worstVerdict } from '../../transcript/verdict.ts';
import { realPath } from '../../workspace/paths.ts';
import { createPerson } from '../ask.ts';
import { readFailed } from '../failed.ts';
import { DEFAULT_OUT, parseConcurrency, parseMaxCost, parseShard, VERSION } from '../flags.ts';
import { cancelOnSignals } from '../signals.ts';

/** The flags of `run`, as text and not yet checked. */
export interface RunFlags {
  tasks?: string[];
  test?: string;
  check?: string[];
  out?: string;
  apply?: boolean;
  json?: boolean;
  model?: string;
  repeat?: string;
  permissionMode?: string;
  dangerouslySkipPermissions?: boolean;
  sandbox?: string;
  base?: string;
  concurrency?: string;
  shard?: string;
  history?: string;
  failed?: string[];
  maxCost?: string;
  ask?: boolean;
}

export interface RunHooks extends Pick<BatchOptions, 'patch' | 'replay' | 'onEvent'> {
  env?: Environment;
}

export interface Finished {
  summary: Summary;
  exitCode: number;
  out: string;
}

export async function run(flags: RunFlags): Promise<number> {
  return (await runCommand(flags)).exitCode;
}

export async function runCommand(flags: RunFlags, hooks: RunHooks = {}): Promise<Finished> {
  return runTasks(await loadTasks(flags.tasks ?? [], loadOptionsOf(flags, hooks.env)), flags, hooks);
}

export function loadOptionsOf(flags: RunFlags, env: Environment = process.env): LoadOptions {
  const { test, check, repeat, model, sandbox, base, permissionMode, dangerouslySkipPermissions: skip } = flags;
  if (skip && permissionMode)
    throw new UsageError('Give --permission-mode or --dangerously-skip-permissions, not both.');
  return {
    cwd: process.cwd(),
    env,
    flags: { test, check, repeat, model, sandbox, base, permissionMode: skip ? 'bypass' : permissionMode },
  };
}

/** A run clears the earlier results from its folder, so it must not take its input from among them. */
export function checkOutlivesRun(file: string, { out }: RunFlags): void {
  const folder = out || DEFAULT_OUT;
  if (realPath(path.resolve(file, '../..')) !== realPath(path.resolve(folder))) return;
  throw new UsageError(`This run would replace ${file} and the other results in ${folder}. Choose another --out.`);
}

/** Prints its progress, unless the caller takes the events. */
export async function runTasks(
  tasks: Task[],
  flags: RunFlags,
  { env = process.env, ...hooks }: RunHooks,
): Promise<Finished> {
  const given = <Value>(text: string | undefined, parse: (text: string) => Value): Value | undefined =>
    text === undefined ? undefined : parse(text);
  const options = {
    out: path.resolve(flags.out || DEFAULT_OUT),
    concurrency: given(flags.concurrency, parseConcurrency),
    shard: given(flags.shard, parseShard),
    maxCost: given(flags.maxCost, parseMaxCost),
    history: given(flags.history, (folder) => path.resolve(folder)),
    failed: flags.failed && (await readFailed(flags.failed)),
    apply: flags.apply,
  };
  const person = flags.ask ? createPerson() : undefined;
  const { color, live } = terminalOf(process.stderr, env);
  const progress = hooks.onEvent ? undefined : createProgress(process.stderr, { color, live: live && !person });
  const onEvent: BatchOptions['onEvent'] = person
    ? (...args) => person.whenIdle(() => progress?.event(...args))
    : progress?.event;
  const { signal, number } = cancelOnSignals();

  const summary = await runBatch(tasks, { ...options, env, signal, version: VERSION, person, onEvent, ...hooks });
  progress?.finish(summary, options.out);
  person?.close();
  if (flags.json) process.stdout.write(summaryJson(summary));
  const unapplied = summary.run.notApplied ? [{ verdict: signal.aborted ? 'cancelled' : 'error' } as const] : [];
  return { summary, out: options.out, exitCode: exitCodeOf(worstVerdict([...summary.tasks, ...unapplied]), number()) };
}
