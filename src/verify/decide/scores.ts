// How often each test passed and failed over a set of runs.
import {
  diagnosticsOf,
  failing,
  isDiagnostic,
  TEST_COMMAND,
  type TestCase,
  testsAreRed,
} from '../../suite/suite-run.ts';
import type { Rate } from '../../transcript/format.ts';
import { type Comparison, compareRuns, diagnosticStatuses, groupStatuses, keyOf } from '../compare.ts';
import type { Run, RunNeed } from '../evidence.ts';

/** Stands for the command's exit code, where no test is to blame for it. */
export const COMMAND: TestCase = { id: '', name: 'the test command', status: 'failed', path: [], kind: 'made-up' };

/** After this many runs, a test that fails as often as it passes counts as failing. */
const MAX_RUNS_TO_SETTLE = 7;

interface Count {
  passed: number;
  failed: number;
}

export interface Score extends Count {
  /** Runs that were made for this test and did not reach it. */
  missed: number;
  /** A focused run can stand in for a whole one: it has reached the test, which fares no differently there. */
  isFocusable: boolean;
  /** So far it has fared one way in the whole suite and the other way in focused runs. */
  mayDifferAlone: boolean;
  /** A whole run would say more of it than a focused one. */
  wantsWhole: boolean;
  /** It is a diagnostic that no run has contradicted, and so needs no confirming. */
  isCertain: boolean;
}

/** A test `fails` if it mostly fails, and is `flaky` if it mostly passes. `unsettled` needs more runs to tell. */
type Standing = 'unseen' | 'passes' | 'flaky' | 'unsettled' | 'fails';

export function standingOf({ passed, failed, missed, isCertain }: Score): Standing {
  if (failed === 0) return passed > 0 ? 'passes' : 'unseen';
  if (isCertain) return 'fails';
  if (passed > failed) return 'flaky';
  return failed >= passed + 2 || passed + failed >= MAX_RUNS_TO_SETTLE || missed >= 2 ? 'fails' : 'unsettled';
}

/** The run with the highest rank; then the one with most tests. What they hold breaks a tie, never their order. */
export function bestOf(runs: readonly Run[], rank: (run: Run) => number = () => 0): Run {
  const size = (run: Run): number => run.tests?.length ?? 0;
  const isLater = (run: Run): number => Number(run.phase !== 'baseline');
  const content = (run: Run): string => String(run.tests?.map(({ id, status }) => status + id));
  return runs.reduce((a, b) => {
    const lead = rank(b) - rank(a) || size(b) - size(a) || isLater(a) - isLater(b);
    return lead > 0 || (lead === 0 && content(b) < content(a)) ? b : a;
  });
}

interface Reading {
  comparison: Comparison;
  selected: ReadonlySet<string>;
  statuses: Map<string, TestCase['status']>;
  /** The failures that the reference run does not have. */
  newFailures: TestCase[];
  groups: Map<string, TestCase['status']>;
  statusOfDiagnostic: ReturnType<typeof diagnosticStatuses>;
}

/** Comparing is the costly part of a decision, and each decision looks at the same runs again. */
const readings = new WeakMap<Run, WeakMap<Run, Reading>>();

/** Reads every run under the ids of one whole unpatched run, so that a test is the same test in all of them. */
export class Scores {
  constructor(readonly reference: Run) {}

  compare(run: Run): Comparison {
    return this.#read(run).comparison;
  }

  /** Each test and diagnostic that failed in one of the runs, once. */
  failuresIn(runs: readonly Run[]): TestCase[] {
    const failures = runs.flatMap((run) => {
      const { comparison, newFailures } = this.#read(run);
      const tests = [COMMAND, ...comparison.stillFailing, ...comparison.broken, ...newFailures, ...diagnosticsOf(run)];
      return tests.filter((test) => this.statusIn(run, test) === 'failed');
    });
    return [...new Map(failures.map((test) => [test.id, test])).values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  statusIn(run: Run, test: TestCase): TestCase['status'] | undefined {
    const { selected, statuses, groups, statusOfDiagnostic } = this.#read(run);
    if (isDiagnostic(test)) return statusOfDiagnostic(test);
    if (run.focused && !selected.has(test.id)) return undefined;
    if (test === COMMAND) return testsAreRed(run) ? (failing(run).length > 0 ? undefined : 'failed') : 'passed';
    // A crash or a failed hook has no passing form: it is absent from a run in which its group ran.
    const didNotRecur = test.kind === 'made-up' && isNew(test) && groups.has(keyOf(test.path));
    return statuses.get(test.id) ?? (didNotRecur ? 'passed' : undefined);
  }

  /** Among the runs in which it ran, whole or focused. */
  rateOf(test: TestCase, runs: readonly Run[]): Rate {
    const statuses = runs.map((run) => this.statusIn(run, test)).filter((status) => status && status !== 'skipped');
    return { failed: statuses.filter((status) => status === 'failed').length, runs: statuses.length };
  }

  of(test: TestCase, runs: readonly Run[]): Score {
    const [whole, alone] = [false, true].map((focused): Count => {
      const statuses = runs.filter((run) => run.focused === focused).map((run) => this.statusIn(run, test));
      const count = (status: string): number => statuses.filter((each) => each === status).length;
      return { passed: count('passed'), failed: count('failed') };
    }) as [Count, Count];
    const misses = runs.filter((run) => {
      const status = this.statusIn(run, test);
      return this.#read(run).selected.has(test.id) && status !== 'passed' && status !== 'failed';
    });

    const [inWhole, inFocus] = [whole.passed + whole.failed, alone.passed + alone.failed];
    const isOpposed = inWhole > 0 && inFocus > 0 && (whole.passed + alone.failed) * (whole.failed + alone.passed) === 0;
    const differsAlone = isOpposed && inWhole >= 2 && inFocus >= 2;
    return {
      ...(differsAlone ? whole : { passed: whole.passed + alone.passed, failed: whole.failed + alone.failed }),
      missed: misses.length,
      isFocusable: test !== COMMAND && !isDiagnostic(test) && !differsAlone && !misses.some((run) => run.focused),
      mayDifferAlone: isOpposed && !differsAlone,
      wantsWhole: isOpposed && inWhole < 2,
      isCertain: isDiagnostic(test) && (whole.passed + alone.passed) * (whole.failed + alone.failed) === 0,
    };
  }

  /** The narrowest run that says more of these tests, given how they have fared on each side. */
  select(wanted: readonly TestCase[], ...sides: (readonly Run[])[]): Pick<RunNeed, 'selected' | 'only'> {
    // Every run holds the checks.
    const tests = wanted.filter((test) => !isDiagnostic(test) || test.path[0] === TEST_COMMAND);
    const scores = sides.flatMap((runs) => tests.map((test) => this.of(test, runs)));
    const isNarrow = tests.length > 0 && scores.every(({ isFocusable, wantsWhole }) => isFocusable && !wantsWhole);
    const among = this.reference.focused ? undefined : [...(this.reference.tests ?? []), ...tests.filter(isNew)];
    return { selected: tests.map(({ id }) => id), only: isNarrow ? { tests, among } : undefined };
  }

  #read(run: Run): Reading {
    const known = readings.get(this.reference) ?? new WeakMap<Run, Reading>();
    readings.set(this.reference, known);
    if (!known.has(run)) known.set(run, read(this.reference, run));
    return known.get(run)!;
  }
}

const NEW = 'new: ';
const isNew = ({ id }: TestCase): boolean => id.startsWith(NEW);

function read(reference: Run, run: Run): Reading {
  const selected = new Set(run.selected);
  const comparison = compareRuns(reference, run, selected);
  const { stillPassing, mended, stillFailing, broken, skipped } = comparison;
  const added = comparison.added.map((test) => ({ ...test, id: NEW + test.id }));
  const statuses = new Map(added.map(({ id, status }) => [id, status]));
  for (const { id } of [...stillPassing, ...mended]) statuses.set(id, 'passed');
  for (const { id } of [...stillFailing, ...broken]) statuses.set(id, 'failed');
  for (const { id } of skipped) statuses.set(id, 'skipped');
  const newFailures = added.filter(({ status }) => status === 'failed');
  const [groups, statusOfDiagnostic] = [groupStatuses(run), diagnosticStatuses(run)];
  return { comparison, selected, statuses, newFailures, groups, statusOfDiagnostic };
}
