// Which lines the failing tests execute, beside passing ones. These runs are no evidence: their results are never read.
import { posix } from 'node:path';
import type { Tracer } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS, runnerOf } from '../ecosystems/registry.ts';
import { quote } from '../sandbox/quote.ts';
import { strictly } from '../sandbox/run-command.ts';
import type { Layer, Sandbox } from '../sandbox/sandbox.ts';
import { isSealed, type Task } from '../task/task.ts';
import { askIn } from './collect.ts';
import { focusOn } from './focus.ts';
import { installProbes } from './probes.ts';
import { startServices } from './services.ts';
import type { SuiteRun, TestCase } from './suite-run.ts';

/** How often each line of each file ran. */
export type Counts = Map<string, Map<number, number>>;

export interface Trace {
  failing: Counts;
  /** Empty if no test passes, or time ran out. */
  passing: Counts;
}

export interface Sample {
  failing: TestCase[];
  passing: TestCase[];
}

const MAX_FAILING = 8;
/** The passing tests are as many as take about `ms`, in few processes beside those of the failing ones. */
const PASSING = { least: 10, most: 150, ms: 2000, processes: 3 };
const MAX_MS = 20_000;
const MAX_RANGE = 1000;

/** Only for a runner that can run single tests. */
const tracerOf = ({ path }: TestCase): Tracer | undefined =>
  ECOSYSTEMS.find(({ runners }) => runners?.some(({ name, processDepth }) => name === path[0] && processDepth))?.tracer;
const compiles = (tests: TestCase[]): boolean => tests.some((test) => tracerOf(test)?.compiles);
const processOf = (test: TestCase): string => String(test.path.slice(0, runnerOf(test)?.processDepth));
const evenly = <Item>(items: Item[], count: number): Item[] =>
  items.length <= count
    ? items
    : Array.from({ length: count }, (_, n) => items[Math.floor((n * items.length) / count)]!);

/** The tests to trace. Undefined when no failing test can be. */
export function sampleOf(run: SuiteRun): Sample | undefined {
  const tests = (run.tests ?? [])
    .filter((test) => tracerOf(test) && test.kind !== 'made-up' && !tracerOf(test)?.fatal?.test(test.message ?? ''))
    .map((test) => (test.kind === 'assertion' ? { ...test, path: test.path.slice(0, -1) } : test));
  // A test stands for its subtests, unless they differ from it.
  const innermost = (status: TestCase['status']): TestCase[] => {
    const own = [...Map.groupBy(tests, ({ path }) => String(path)).values()]
      .map((results) => results.find((each) => each.status === 'failed') ?? results[0]!)
      .filter((test) => test.status === status);
    const parents = new Set(own.map(({ path }) => String(path.slice(0, -1))));
    return own.filter(({ path }) => !parents.has(String(path)));
  };
  const failing = evenly(innermost('failed'), MAX_FAILING);
  if (failing.length === 0 || run.timedOut) return undefined;

  const passing = innermost('passed');
  const near = new Set(failing.map(processOf));
  const others = [...new Set(passing.map(processOf))].filter((each) => !near.has(each));
  const processes = new Set([...near, ...evenly(others, compiles(failing) ? 0 : PASSING.processes)]);
  const count = Math.min(PASSING.most, Math.max(PASSING.least, Math.round((PASSING.ms * tests.length) / run.ms)));
  return {
    failing,
    passing: evenly(
      passing.filter((test) => processes.has(processOf(test))),
      count,
    ),
  };
}

/** Two short runs in throwaway copies. A run that is cut short gives its counts so far, and one that cannot start gives none. */
export async function traceTests(layer: Layer, task: Task, sample: Sample, signal: AbortSignal): Promise<Trace> {
  // Both load the same files, so that what runs on loading is the same in both.
  const focus = focusOn({ tests: [...sample.failing, ...sample.passing], among: [], isExact: true });
  const [started, maxMs] = [Date.now(), Math.min(MAX_MS, task.limits.command, task.limits.time / 10)];
  const enough = new AbortController();
  const limit = AbortSignal.any([signal, enough.signal]);
  const timers = [setTimeout(() => enough.abort(), maxMs)];
  const trace: Trace = { failing: new Map(), passing: new Map() };
  // Copies that are not sealed could compete for a port or a database, and two copies would each compile.
  const isBeside = isSealed(task) && !compiles(sample.failing);

  async function countInOneCopy(...groups: (keyof Sample)[]): Promise<void> {
    if (!focus || sample[groups[0]!].length === 0) return;
    const sandbox = await layer.open();
    try {
      await startServices(sandbox, task, limit);
      for (const group of groups.filter((each) => sample[each].length > 0)) {
        const { folder, env } = await installProbes(sandbox, task, { focus, exact: sample[group] }, limit);
        for (const [name, text] of tracersOf(sample[group])) await sandbox.write(`${folder}/${name}`, text);
        const options = { env: { ...env, AGENT_RUN_TRACE: `${folder}/lines` }, signal: limit };
        await sandbox.spawn(strictly(task.test), options).exited.catch(() => undefined);
        trace[group] = await readCounts(sandbox, folder, signal);
        if (group === 'passing') return;
        // The passing tests matter less, and not at all if the failing ones gave nothing.
        if (trace.failing.size === 0) return enough.abort();
        timers.push(setTimeout(() => enough.abort(), PASSING.ms + (isBeside ? 0 : Date.now() - started)));
      }
    } finally {
      await sandbox.close();
    }
  }

  await Promise.allSettled(
    isBeside ? [countInOneCopy('passing'), countInOneCopy('failing')] : [countInOneCopy('failing', 'passing')],
  );
  timers.forEach(clearTimeout);
  signal.throwIfAborted();
  return trace;
}

function tracersOf(tests: TestCase[]): [string, string][] {
  const files = [...Map.groupBy(tests, tracerOf)].flatMap(([tracer, own]) => Object.entries(tracer!.files(own)));
  // Writing the last one makes the folder for the counts.
  return [...files, ['lines/none', '']];
}

async function readCounts(sandbox: Sandbox, folder: string, signal: AbortSignal): Promise<Counts> {
  const printed = await askIn(sandbox, signal)(`cat ${quote(folder)}/lines/*`);
  const counts: Counts = new Map();
  const records = printed.matchAll(/^(\/.*):(\d+)(?:-(\d+))? (\d+)$/gm);
  for (const [file, own] of Map.groupBy(records, ([, file]) => file!)) {
    const lines = new Map<number, number>();
    for (const [, , first, last = first, count] of own) {
      for (let line = Number(first); line <= Math.min(Number(last), Number(first) + MAX_RANGE); line++)
        lines.set(line, (lines.get(line) ?? 0) + Number(count));
    }
    counts.set(posix.relative(sandbox.root, file), lines);
  }
  return counts;
}
