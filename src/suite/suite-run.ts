import type { TestCase } from '../ecosystems/tally.ts';
import type { Counts, FlakeAccount } from '../transcript/format.ts';

export type { TestCase };

/** The tests that a focused run is for, among all that there are, if those are known. Others in their files may run too. */
export interface Selection {
  tests: readonly TestCase[];
  among?: readonly TestCase[];
  /** No other test may run. Under one seed, these keep the order that they have in the whole suite. */
  isExact?: boolean;
}

/**
 * What a compiler, linter or formatter found. Its `path` is the command's key, the tool, the file, the rule and the
 * message, so it is the same diagnostic on any line. The key alone stands for a red check of which nothing could be read.
 */
export interface Diagnostic extends TestCase {
  kind: 'diagnostic';
}

/** The key of the test command's diagnostics. That of a check's is its command. */
export const TEST_COMMAND = '';

export interface CheckRun {
  command: string;
  exitCode: number;
  timedOut: boolean;
  output: string;
  ms: number;
  /** Empty only if it passes. */
  diagnostics: Diagnostic[];
  /** Files in which it found fault before the patch, and which it no longer looks at. */
  unchecked?: string[];
}

/** A test that both passes and fails on the same files. */
export interface Flake {
  /** As it failed. */
  test: TestCase;
  account: FlakeAccount;
  /** The test that it fails after, or needs. */
  other?: TestCase;
  /** Bounded, and not yet redacted. */
  passingOutput?: string;
}

export interface SuiteRun {
  /** Those of its failures that other runs have shown to be flaky. */
  flakes?: Flake[];
  /** Every check of the task, on the same files. The other fields are those of the test command. */
  checks?: CheckRun[];
  /** What failed the test command, such as compile errors. */
  diagnostics?: Diagnostic[];
  /** Undefined when no runner was recognised, so that there is only the exit code. */
  tests: TestCase[] | undefined;
  /** The tests that the task lists as known, however they fared. They are not among `tests`. */
  known?: TestCase[];
  /** The paths of groups that ran to their end and hold nothing to test, such as a Go package with no test files. */
  idle?: string[][];
  exitCode: number;
  timedOut: boolean;
  /** Only some of the tests ran. */
  focused: boolean;
  /** Bounded, with the failures kept, and not yet redacted. */
  output: string;
  /** Which service ended under a red run, and what it printed. Redacted and short. */
  serviceDeath?: string;
  ms: number;
}

export function failing(run: SuiteRun): TestCase[] {
  return run.tests?.filter((test) => test.status === 'failed') ?? [];
}

export function diagnosticsOf({ diagnostics = [], checks = [] }: SuiteRun): Diagnostic[] {
  return [...diagnostics, ...checks.flatMap((check) => check.diagnostics)];
}

export const isDiagnostic = (test: TestCase): test is Diagnostic => test.kind === 'diagnostic';

/** It stands for a whole check, of which there is only the exit code and the output. */
export const isUnread = ({ path }: Diagnostic): boolean => path.length === 1;

/** All that a patch has to mend. */
export function faultsOf(run: SuiteRun): TestCase[] {
  return [...failing(run), ...diagnosticsOf(run)];
}

/** Runners can exit with 0 after a failure, and fail with no test to blame; both are red. */
export function testsAreRed(run: SuiteRun): boolean {
  return run.exitCode !== 0 || run.timedOut || failing(run).length > 0;
}

export function isRed(run: SuiteRun): boolean {
  return testsAreRed(run) || diagnosticsOf(run).length > 0;
}

/** Less what only stands for tests that did not run, or for a check that reported nothing. */
export function withoutStandIns<Run extends SuiteRun>(run: Run): Run {
  const tests = run.tests?.filter(({ kind }) => kind !== 'made-up');
  const checks = run.checks?.filter(({ diagnostics }) => !diagnostics.some(isUnread));
  return { ...run, tests: tests?.length ? tests : undefined, checks };
}

export function countsOf(run: SuiteRun | undefined): Counts | null {
  if (!run?.tests) return null;
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const test of run.tests) counts[test.status]++;
  return counts;
}

/** The run with tests of the runner's own. Where no runner was recognised, they show only in its exit code and output. */
export function withTests(run: SuiteRun, more: readonly TestCase[]): SuiteRun {
  if (more.length === 0) return run;
  const failures = more.flatMap(({ status, message }) => (status === 'failed' ? [message] : []));
  const exitCode = run.exitCode || Number(failures.length > 0);
  return {
    ...run,
    tests: run.tests && [...more, ...run.tests],
    exitCode,
    output: [...failures, run.output].join('\n'),
  };
}
