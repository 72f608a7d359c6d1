// With `repeat`, the hunt's runs are made again with the patch: a narrow proof cannot see a flake that has only moved.
import { isDiagnostic, type TestCase, testsAreRed } from '../../suite/suite-run.ts';
import type { Run, RunNeed } from '../evidence.ts';
import { type Harm, named } from './harm.ts';
import { bySeed } from './runs.ts';
import type { Trial } from './trial.ts';

/** This many of the hunt's red runs are always made again with the patch, before any round of the proof. */
const MAX_FIRST = 3;
const FAILURES_TO_BLAME = 4;
const ROUNDS_PER_FAILURE = 4;
const FLAKY = 'now fails some of the time';

/** `first` is a run that had a failure; `later` is any other, while there is time. */
export function nextReplays({ patch, triage }: Trial): { first?: RunNeed; later?: RunNeed } {
  const done = new Set(patch.runs.map(({ label }) => label));
  const again = (runs: readonly Run[]): RunNeed | undefined => {
    const run = runs.find(({ label }) => !done.has(label));
    if (!run) return undefined;
    const { selected, only, conditions, label } = run;
    return { need: 'run', phase: 'verify', patch, selected, only, conditions, label };
  };
  const red = triage.hunted.filter(testsAreRed);
  const others = [...red, ...triage.hunted.filter(({ focused }) => !focused)];
  return {
    first: again(red.slice(0, MAX_FIRST)),
    later: again(others.filter(({ took }) => triage.timeLeft > 60_000 + 4 * took)),
  };
}

/** The tests that fail under some conditions with the patch, and never without it. */
export function newFlakes(trial: Trial): Harm {
  const { patch, scores, rounds } = trial;
  const varied = patch.runs.filter(({ conditions }) => conditions);
  const suspects = scores.failuresIn(varied).filter((test) => !isDiagnostic(test) && trial.without(test).failed === 0);
  const blame = (test: TestCase): number => {
    const { runs, failed } = scores.rateOf(test, trial.controlsWhere('failed', test));
    return runs - failed;
  };
  const blamed = suspects.filter((test) => blame(test) >= FAILURES_TO_BLAME);
  if (blamed.length > 0) return { problems: named(blamed, FLAKY) };

  for (const test of suspects) {
    const failures = bySeed(varied.filter((run) => scores.statusIn(run, test) === 'failed'));
    const own = rounds.filter(({ patched, control }) => control && patched.selected.includes(test.id));
    if (own.length >= ROUNDS_PER_FAILURE * Math.min(failures.length, 2 * FAILURES_TO_BLAME)) continue;
    const pending = trial.nextInRound({ selected: [test.id], conditions: failures[0]!.conditions });
    return { problems: named([test], FLAKY), pending };
  }
  return { problems: [] };
}
