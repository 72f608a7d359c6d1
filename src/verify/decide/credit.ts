// Which failing tests a patch gets the credit for.
import type { TestCase } from '../../suite/suite-run.ts';
import type { Rules, RunNeed } from '../evidence.ts';
import { nextProofRun, proofOf } from './proof.ts';
import { nextReplays } from './replays.ts';
import type { Trial } from './trial.ts';

interface Credit {
  mended: TestCase[];
  /** Passed with the patch, but not for sure thanks to it. */
  unproven: TestCase[];
  /** Never failed with the patch, but there is no time to prove that it would have without it. */
  tooRare: TestCase[];
  pending?: RunNeed;
}

export function creditOf(trial: Trial, rules: Rules): Credit {
  const { passing } = trial;
  const states = passing.map((test) => stateOf(test, trial, rules));
  const having = (state: State): TestCase[] => passing.filter((_, index) => states[index] === state);
  const next = (state: State, run: (tests: TestCase[]) => RunNeed): RunNeed | undefined =>
    states.includes(state) ? run(having(state)) : undefined;
  const hasClaim = trial.patch.review?.answer !== 'deny' && (passing.length > 0 || trial.triage.settled);
  const replays = hasClaim ? nextReplays(trial) : {};
  const pending =
    replays.first ??
    next('rerun', (tests) => trial.run(tests)) ??
    next('control', (tests) => trial.control(tests)) ??
    next('proving', (tests) => nextProofRun(tests, trial, rules)) ??
    replays.later;
  return { mended: having('mended'), unproven: having('unproven'), tooRare: having('too-rare'), pending };
}

type State = 'mended' | 'unproven' | 'too-rare' | 'rerun' | 'control' | 'proving';

function stateOf(test: TestCase, trial: Trial, rules: Rules): State {
  const [patched, without] = [trial.with(test), trial.without(test)];
  if (patched.isCertain && without.isCertain && without.failed > 0) return 'mended';
  const controls = trial.scores.of(test, trial.patch.controls);
  if (patched.missed + controls.missed >= 2) return 'unproven';
  // A test may need the others beside it to pass.
  if (patched.failed > 0) return patched.mayDifferAlone ? 'rerun' : 'unproven';
  if (patched.passed < 2) return 'rerun';
  // Under `repeat`, even a test that has failed every time so far may be a flake that passes now and then.
  if (without.passed > 0 || rules.repeat) return stateOfProof(test, trial, rules);
  // A service that was down may have come back since, with no thanks to the patch.
  return rules.isSealed || controls.failed > 0 ? 'mended' : 'control';
}

function stateOfProof(test: TestCase, trial: Trial, rules: Rules): State {
  const { outcome, isOpen, without } = proofOf(test, trial, rules);
  if (outcome !== 'unproven') return outcome === 'repaired' ? 'mended' : 'unproven';
  if (isOpen) return 'proving';
  const mayHaveComeBack = !rules.isSealed && !rules.repeat && without.runs > 0 && without.failed === 0;
  return mayHaveComeBack ? 'unproven' : 'too-rare';
}
