// Whether a patch has mended a test that may also pass by itself.
import type { TestCase } from '../../suite/suite-run.ts';
import type { FlakeAccount } from '../../transcript/format.ts';
import type { Rules, RunNeed } from '../evidence.ts';
import { spentOn } from './runs.ts';
import type { Trial } from './trial.ts';

/**
 * A round runs the test with the patch and without it. If the patch does nothing, a failure is as likely on one side as
 * on the other, so this many without the patch and none with it happen once in 2,048 times.
 */
const FAILURES_TO_PROVE = 11;
/** Without `repeat` the user has not asked for flakes to be repaired, so a rare one may not hold the task up for long. */
const MAX_ROUNDS = { plain: 100, repeat: 2000 };
/** Keeps the proof's seeds apart from those that `hunt.ts` and `diagnosis.ts` use. */
const SEED_OFFSET = 20_000;

type Proof = NonNullable<FlakeAccount['proof']> & {
  /** More rounds may yet prove it. */
  isOpen: boolean;
};

export function proofOf(test: TestCase, trial: Trial, { repeat }: Rules): Proof {
  const { patch, scores, triage, rounds } = trial;
  const without = scores.rateOf(test, trial.controlsWhere('passed', test));
  const counts = { with: scores.rateOf(test, patch.runs), without, isOpen: false };
  if (trial.stillFails(test)) return { ...counts, outcome: 'still-fails' };

  // Each target and each further patch is another chance of a fluke. The extra failures keep their sum under 1 in 1,000.
  const needed = FAILURES_TO_PROVE + Math.ceil(Math.log2(Math.max(1, triage.targets.length) * (patch.id + 1) ** 2));
  if (without.failed >= needed) return { ...counts, outcome: 'repaired' };

  // The 3s overestimate the failure rate, so that the proof is given up only when time is surely too short.
  const roundsLeft = ((needed - without.failed) * (without.runs + 3)) / (without.failed + 3);
  const own = rounds.map(({ patched }) => patched).filter(({ selected }) => selected.includes(test.id));
  const msPerRound = own.length > 0 ? (2 * spentOn(own)) / own.length : 0;
  const isOpen =
    patch.review?.answer !== 'deny' &&
    roundsLeft * msPerRound < triage.timeLeft &&
    Math.max(own.length, without.runs) + roundsLeft <= MAX_ROUNDS[repeat ? 'repeat' : 'plain'];

  const found = trial.flake(test)?.account.found ?? scores.rateOf(test, triage.runs);
  const rate = (without.failed + found.failed) / (without.runs + found.runs);
  const runsNeeded = 2 * Math.ceil(Math.max(needed / rate, without.runs + roundsLeft));
  return { ...counts, outcome: 'unproven', runsNeeded, isOpen };
}

/** Serves the test that has had the fewest rounds, so that a rare flake does not use up the time of the others. */
export function nextProofRun(open: readonly TestCase[], trial: Trial, { repeat }: Rules): RunNeed {
  const { patch, scores, triage, rounds } = trial;
  const served = ({ id }: TestCase): number => rounds.filter(({ patched }) => patched.selected.includes(id)).length;
  const setting = trial.flake(open.reduce((a, b) => (served(b) < served(a) ? b : a)))?.setting;
  const alike = open.filter((test) => {
    const own = trial.flake(test)?.setting;
    return own && setting ? own.only === setting.only && own.contention === setting.contention : own === setting;
  });
  if (!repeat || !setting) return trial.nextInRound(scores.select(alike, patch.runs, triage.runs));
  // A new seed for each round: a patch could merely move the failure to another one.
  const conditions = { seed: repeat.firstSeed + SEED_OFFSET + rounds.length, contention: setting.contention };
  return trial.nextInRound({ selected: alike.map(({ id }) => id), only: setting.only, conditions });
}

/** What is known of each flake, and what the patch, if it has had a run, did for it. */
export function accountsOf(
  { flakes }: Trial['triage'],
  trial: Trial | undefined,
  rules: Rules,
): FlakeAccount[] | undefined {
  const accounts = flakes.map(({ test, account }) => {
    if (!trial?.targets.some(({ id }) => id === test.id) || trial.patch.runs.length === 0) return account;
    const { isOpen: _, ...proof } = proofOf(test, trial, rules);
    return { ...account, proof };
  });
  return accounts.length > 0 ? accounts : undefined;
}
