import { faultsOf, isRed, type TestCase } from '../../suite/suite-run.ts';
import type { Patch, Run, RunNeed } from '../evidence.ts';
import type { FoundFlake } from './flakes.ts';
import { bestOf, type Score, type Scores } from './scores.ts';
import type { Triage } from './triage-result.ts';

/** The runs with one patch beside the runs without it. */
export class Trial {
  readonly scores: Scores;
  /** Of the whole command, with nothing varied. */
  readonly whole: readonly Run[];
  /** A round is a run with the patch, and then the very same run without it. */
  readonly rounds: readonly { patched: Run; control?: Run }[];

  constructor(
    readonly triage: Triage,
    readonly patch: Patch,
  ) {
    this.scores = triage.scores;
    this.whole = patch.runs.filter((run) => !run.focused && !run.conditions);
    const controls = new Map(patch.controls.map((run) => [run.round, run]));
    this.rounds = patch.runs.flatMap((patched) =>
      patched.round ? { patched, control: controls.get(patched.round) } : [],
    );
  }

  /** The run that speaks for the patch: its best whole one, if it has any. It must have had a run. */
  get after(): Run {
    return bestOf(
      this.whole.length > 0 ? this.whole : this.patch.runs,
      (run) => -faultsOf(run).length - Number(isRed(run)),
    );
  }

  with(test: TestCase): Score {
    return this.scores.of(test, this.patch.runs);
  }

  without(test: TestCase): Score {
    return this.scores.of(test, this.triage.runs);
  }

  /** What the patch must mend: all the targets, but for those that it may drop and does. */
  get targets(): TestCase[] {
    const isDropped = (test: TestCase): boolean =>
      this.isOrphan(test) &&
      this.patch.runs.length > 0 &&
      this.patch.runs.every((run) => !this.scores.statusIn(run, test));
    return this.triage.targets.filter((test) => !isDropped(test));
  }

  isOrphan({ file }: TestCase): boolean {
    return file !== undefined && this.patch.orphans.includes(file);
  }

  flake({ id }: TestCase): FoundFlake | undefined {
    return this.triage.flakes.find(({ test }) => test.id === id);
  }

  /** Any failure counts against a flake that was hunted down. Another test may merely need the others beside it. */
  stillFails(test: TestCase): boolean {
    return (this.flake(test)?.setting ? this.scores.rateOf(test, this.patch.runs) : this.with(test)).failed > 0;
  }

  /** The targets that have passed with the patch; for a hunted flake, every time. */
  get passing(): TestCase[] {
    return this.triage.targets.filter(
      (test) => this.with(test).passed > 0 && !(this.flake(test)?.setting && this.stillFails(test)),
    );
  }

  /** A run of these tests with the patch; of the whole command if there are none. */
  run(tests: readonly TestCase[]): RunNeed {
    const selection = this.scores.select(tests, this.patch.runs, this.triage.runs);
    return { need: 'run', phase: 'verify', patch: this.patch, ...selection };
  }

  /** The same without the patch. `focused` insists on a focus, for tests that a whole run never reaches. */
  control(tests: readonly TestCase[], focused?: 'focused'): RunNeed {
    const selection = focused ? this.scores.select(tests) : this.scores.select(tests, this.triage.runs);
    return { need: 'run', phase: 'control', patch: this.patch, into: 'controls', ...selection };
  }

  /** The runs without the patch in those rounds in which the test had this status with it. */
  controlsWhere(status: TestCase['status'], test: TestCase): Run[] {
    return this.rounds.flatMap(({ patched, control }) =>
      control?.focused === patched.focused && this.scores.statusIn(patched, test) === status ? [control] : [],
    );
  }

  /** The second half of the round that is under way, or else the first half of a new one. */
  nextInRound(next: Pick<RunNeed, 'selected' | 'only' | 'conditions'>): RunNeed {
    const { patch, rounds } = this;
    const open = rounds.find(({ control }) => !control)?.patched;
    if (!open) return { need: 'run', phase: 'verify', patch, ...next, round: rounds.length + 1 };
    const { selected, conditions, round } = open;
    const only = open.focused ? open.only : undefined;
    return { need: 'run', phase: 'control', patch, into: 'controls', selected, only, conditions, round };
  }
}
