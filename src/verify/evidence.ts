// All that a verdict rests on, as plain data. The order of its lists means nothing.
import type { Selection, SuiteRun } from '../suite/suite-run.ts';
import { isSealed, type Task } from '../task/task.ts';
import type { Conditions, Decision, EventOf, Finding, Result } from '../transcript/format.ts';
import type { Change } from '../workspace/change.ts';

export type Phase = EventOf<'tests'>['phase'];

export interface Run extends SuiteRun, Pick<RunNeed, 'only' | 'conditions' | 'label' | 'round'> {
  phase: Phase;
  /** In milliseconds, with the making of its copy. */
  took: number;
  /** The ids of the tests that it was run for. A focused run says nothing of any other. */
  selected: readonly string[];
  tampering?: Tampering;
}

/** What patched code did to protected files while the tests ran. */
export interface Tampering {
  /** The project's own test code is no longer what it was. */
  proven: string[];
  /** For the review: data, a dependency, a new test, or a file that was written and then put back. */
  suspected: string[];
}

export interface Review {
  answer: NonNullable<Decision['classifier']>;
  reason: string;
  /** What the review was told of; unset for an earlier run's, which stands whatever turns up. */
  concerns?: readonly string[];
  /** No model is set up, so none was asked. */
  isUnconfigured?: boolean;
}

export type Proposal = NonNullable<Result['proposal']>;

/** What can be said of a patch without running anything. */
export interface Inspection extends Proposal {
  findings: readonly Finding[];
  /** Why it looks like gaming, if it does. They are hints for the review, and an empty list clears nothing. */
  smells: readonly string[];
  /** The changes without the tests that they add, if they add any. These must be a fix by themselves. */
  core?: readonly Change[];
}

export interface Patch extends Inspection {
  /** Counts from 0, in the order in which the patches came. */
  id: number;
  /**
   * `given` is the patch of `agent-run verify`, `history` the one that an earlier run verified, and `fix` one that
   * nothing but the checks' `fix` commands wrote.
   */
  origin: 'model' | 'fix' | 'given' | 'history';
  diff: Buffer;
  changes: readonly Change[];
  /** The files in which it puts back what the branch, or the commit that broke the tests, changed. */
  undoes: readonly string[];
  /** The test files from which it drops only tests of what the branch removed. */
  orphans: readonly string[];
  /** The model's own account of the cause. It is reported, and decides nothing. */
  explanation?: string;
  /** Runs with the `core`, or with all the changes if there is none. */
  runs: readonly Run[];
  /** Runs without the patch, each made after a run with it. */
  controls: readonly Run[];
  /** Whole runs with all the changes, where there is a `core`. */
  withAddedTests: readonly Run[];
  /** Of the task's `verify` commands. */
  verified?: readonly Finding[];
  review?: Review;
}

/** Why no further patch will come. */
export type Ending =
  | { kind: 'given' }
  | { kind: 'stopped'; reason: string; denials: readonly Decision[]; cutShort: boolean }
  | { kind: 'handed-over'; reason: string; question?: string }
  | { kind: 'failed'; reason: string }
  | { kind: 'remembered'; result: Result };

/** Why nothing further can be run. */
export interface Interruption {
  /** `unusable` is for a given patch that does not apply. */
  kind: 'cancelled' | 'skipped' | 'out-of-time' | 'failed' | 'unusable';
  reason: string;
}

/** A hunt for flaky tests. */
export interface Repeat {
  runs: number;
  firstSeed: number;
  /** The tests that were flaky in earlier runs. */
  suspects: readonly { id: string; conditions?: Conditions }[];
}

export interface Rules {
  repeat?: Repeat;
  review: Task['review'];
  hasVerifyCommands: boolean;
  hasOnlyChecks: boolean;
  /** Nothing outside the sandbox can change how a test fares. */
  isSealed: boolean;
  /** A patch was given, and is judged even if the tests already pass. */
  isPatchGiven: boolean;
}

export function rulesOf(task: Task, isPatchGiven: boolean, past: Omit<Repeat, 'runs'>): Rules {
  return {
    repeat: task.repeat && task.test ? { ...past, runs: task.repeat } : undefined,
    review: task.review,
    hasVerifyCommands: task.verify.length > 0,
    hasOnlyChecks: !task.test,
    isSealed: isSealed(task),
    isPatchGiven,
  };
}

export interface Evidence {
  rules: Rules;
  /** In milliseconds. */
  timeLeft: number;
  /** Tests that are said to fail. They say where to start, and nothing else. */
  lead?: Selection;
  unpatched: readonly Run[];
  /** Why the first run says nothing about the code, if so. */
  environmentProblem?: string;
  /** Under `--base`, with the runs at the merge base. There is no list if the base cannot be run. */
  base?: { ref: string; runs?: readonly Run[] };
  culprit?: Result['culprit'];
  patches: readonly Patch[];
  /** The id of the patch that is on offer now. */
  current?: number;
  ending?: Ending;
  interruption?: Interruption;
}

/** A run on a fresh copy: the whole command unless `only` is given. */
export interface RunNeed {
  need: 'run';
  phase: Phase;
  patch?: Patch;
  /** Which of the patch's runs it is. Default: `runs`. */
  into?: 'controls' | 'withAddedTests';
  /** The ids of the tests that are in question. */
  selected: readonly string[];
  only?: Selection;
  conditions?: Conditions;
  /** Tells it from other runs of its kind, for whatever asked for it. */
  label?: string;
  /** Shared by a run with a patch and the same run without it. Counts from 1. */
  round?: number;
  /** Can be met at the same time. */
  beside?: ReviewNeed;
}

export interface ReviewNeed {
  need: 'review';
  patch: Patch;
  shown: Run;
  concerns: readonly string[];
  /** Why an earlier patch for this task was denied. */
  denial?: string;
}

export interface PatchNeed {
  need: 'patch';
  /** The whole unpatched run that shows the failures, and the same without those that are not the model's to mend. */
  before: Run;
  shown: Run;
  /** The unpatched run that would show them again. */
  rerun: RunNeed;
  /** What is wrong with the current patch: its failed findings, or the review's denial, or else a red run. */
  problems: readonly string[];
  denial?: string;
  after?: Run;
  /** The names of the failing tests that pass with it. */
  mended: readonly string[];
  /** The run left out the tests that the patch adds. */
  addsTests: boolean;
}

export type Need = RunNeed | ReviewNeed | PatchNeed | { need: 'verify'; patch: Patch };

export interface Conclusion extends Pick<
  Result,
  'verdict' | 'reason' | 'question' | 'reruns' | 'flakes' | 'hunt' | 'history' | 'proposal' | 'inherited' | 'culprit'
> {
  findings?: readonly Finding[];
  patch?: Patch;
  before?: Run;
  after?: Run;
  /** An outage, the clock or the run's budget cut the work short, so another night may well do better. */
  cutShort?: boolean;
}

export const isNeed = <Other extends object>(step: Need | Other): step is Need => 'need' in step;
