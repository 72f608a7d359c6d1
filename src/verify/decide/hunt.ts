// With `repeat`, runs without a patch look for flaky tests, each under other conditions.
import { isDiagnostic, type TestCase, testsAreRed } from '../../suite/suite-run.ts';
import type { Conditions } from '../../transcript/format.ts';
import type { Evidence, Repeat, Run, RunNeed } from '../evidence.ts';
import { diagnose } from './diagnosis.ts';
import { flakesIn, withFlakes } from './flakes.ts';
import { bySeed, spentOn } from './runs.ts';
import type { Scores } from './scores.ts';
import type { Triage } from './triage-result.ts';

/** Of the tests that were flaky before, this many get a whole run under the conditions of their last failure. */
const MAX_RECALLED = 3;

/** Every test that fails in any of those runs is a target. */
export function hunt(evidence: Evidence, repeat: Repeat, scores: Scores, runs: readonly Run[]): Triage {
  const baseline = scores.reference;
  const hunted = bySeed(runs.filter(({ phase }) => phase === 'hunt'));
  const searched = [baseline, ...hunted];
  const targets = scores.failuresIn(searched);
  const whole = searched.filter(({ selected }) => selected.length === 0);

  // Once there is something to repair, two thirds of the time are left for that.
  const spent = spentOn(searched);
  const hasTime = evidence.timeLeft > (targets.length > 0 ? 2 * spent : (3 * spent) / whole.length);
  const isOpen = evidence.patches.length === 0 && !evidence.ending;
  const next =
    isOpen && hasTime ? (nextForSuspects(repeat, scores, hunted, targets) ?? nextWhole(repeat, whole)) : undefined;

  const { flakes, pending } = diagnose(flakesIn(scores, searched, runs), scores, searched, evidence);
  const failed = whole.filter(testsAreRed).length;
  const limit = whole.length < repeat.runs ? `, which is all that limits.time allows of ${repeat.runs}` : '';
  const reason = `The tests pass as they are, in ${whole.length} ${whole.length > 1 ? 'runs' : 'run'}${limit}.`;
  return {
    ...{ scores, runs, targets, flakes, hunted, timeLeft: evidence.timeLeft },
    before: withFlakes(showing(targets, scores, searched), flakes),
    hunt: { runs: whole.length, wanted: repeat.runs },
    reruns: { failed, passed: whole.length - failed },
    pending: next ?? (isOpen ? pending : undefined),
    settled: targets.length === 0 ? { verdict: 'passed', reason } : undefined,
  };
}

const varied = (seed: number, index: number): Conditions => ({ seed, contention: index % 3 === 0 });

function nextWhole({ runs, firstSeed }: Repeat, { length }: readonly Run[]): RunNeed | undefined {
  if (length >= runs) return undefined;
  const conditions = varied(firstSeed + length - 1, length);
  return { need: 'run', phase: 'hunt', selected: [], conditions, label: `suite ${length}` };
}

/** The tests that were flaky in earlier runs come first: as they last failed, and then in runs of their own. */
function nextForSuspects(
  repeat: Repeat,
  scores: Scores,
  hunted: readonly Run[],
  found: TestCase[],
): RunNeed | undefined {
  const conditionsOf = new Map(repeat.suspects.map(({ id, conditions }) => [id, conditions]));
  const suspects = (scores.reference.tests ?? []).filter(({ id }) => conditionsOf.has(id));
  const open = suspects.filter(({ id }) => !found.some((test) => test.id === id));
  const recalled = suspects.filter(({ id }) => conditionsOf.get(id)).slice(0, MAX_RECALLED);
  const due = recalled.find(
    (test) => open.includes(test) && !hunted.some(({ label }) => label === `recall ${test.id}`),
  );
  const need = { need: 'run', phase: 'hunt' } as const;
  if (due) return { ...need, selected: [due.id], conditions: conditionsOf.get(due.id), label: `recall ${due.id}` };

  const done = hunted.filter(({ label }) => label?.startsWith('suspects'));
  // Where they cannot be picked out, the whole runs will do.
  if (open.length === 0 || done.length >= repeat.runs || done.some(({ focused }) => !focused)) return undefined;
  const conditions = varied(repeat.firstSeed + repeat.runs + done.length, done.length + 1);
  return { ...need, ...scores.select(open), conditions, label: `suspects ${done.length}` };
}

/** The first run, but with each target failing as it did in some run: no one run need show them all. */
function showing(targets: readonly TestCase[], scores: Scores, searched: readonly Run[]): Run {
  const baseline = scores.reference;
  const red = searched.find(testsAreRed);
  if (!red) return baseline;
  const failures = targets.filter((test) => test.id && !isDiagnostic(test));
  const merged = new Map([...(baseline.tests ?? []), ...failures].map((test) => [test.id, test]));
  const { exitCode, timedOut, output } = red;
  return { ...baseline, exitCode, timedOut, output, tests: baseline.tests && [...merged.values()] };
}
