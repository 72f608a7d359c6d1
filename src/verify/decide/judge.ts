// What one patch amounts to, by its runs.
import { faultsOf, isDiagnostic, isRed, type TestCase, testsAreRed } from '../../suite/suite-run.ts';
import type { Finding } from '../../transcript/format.ts';
import { FAILING_TESTS } from '../../transcript/result.ts';
import type { Verdict } from '../../transcript/verdict.ts';
import type { Conclusion, Need, Rules } from '../evidence.ts';
import { finding, problemsIn } from '../findings.ts';
import { creditOf } from './credit.ts';
import { brokenTests, lostTests, named } from './harm.ts';
import { proofOf } from './proof.ts';
import { newFlakes } from './replays.ts';
import { standingOf } from './scores.ts';
import { MAX_WHOLE_RUNS } from './triage.ts';
import type { Trial } from './trial.ts';

/** Bounds the runs for one patch, when they keep disagreeing in new ways. Rounds and replays have their own bounds. */
const MAX_RUNS = 80;

export interface Judgement extends Conclusion {
  findings: readonly Finding[];
  /** Nothing is left that the patch could be asked to mend. */
  isAllMended?: boolean;
}

export function judgeRuns(trial: Trial, rules: Rules): Need | Judgement {
  const { patch, triage, whole, scores } = trial;
  if (problemsIn(patch.findings).length > 0) return refuse(trial, 'rejected', patch.findings);
  if (whole.length === 0) return trial.run([]);

  const { after } = trial;
  const isGreen = !isRed(after);
  const broken = [brokenTests(trial), newFlakes(trial)].reduce((a, b) => (a.problems.length > 0 ? a : b));
  const [lost, credit] = [lostTests(trial), creditOf(trial, rules)];
  const harm = [broken, lost].find(({ problems }) => problems.length > 0);
  // No further run can help a patch that mends nothing.
  const isHopeless = !isGreen && !triage.settled && trial.passing.length === 0;
  const pending = isHopeless ? undefined : harm ? harm.pending : credit.pending;
  const plain = [...patch.runs, ...patch.controls].filter(({ round, label }) => !round && !label);
  if (pending && plain.length < MAX_RUNS) return pending;

  const noneLost = triage.before.tests ? 'none is gone or newly skipped' : 'not known without per-test results';
  const findings = [
    ...patch.findings,
    finding('No test broken', broken.problems, 'what passed still passes'),
    finding('No test lost', lost.problems, noneLost),
  ];
  if (harm) return refuse(trial, isGreen || triage.settled ? 'rejected' : 'not-fixed', findings);

  const isFlaky = scores.failuresIn([after]).every((test) => standingOf(trial.with(test)) === 'flaky');
  if (!isGreen && isFlaky && !isHopeless && whole.length < MAX_WHOLE_RUNS) return trial.run([]);

  const { mended, unproven, tooRare } = credit;
  const resisting = trial.targets.filter((test) => trial.flake(test)?.setting && trial.stillFails(test));
  const unsteady = named([...unproven, ...resisting], 'passes only some of the time');
  const isWhole = isGreen && mended.length === trial.targets.length;
  const inherited = new Set(triage.inherited?.map(({ id }) => id));
  const leavesOnly = (left: readonly TestCase[]): boolean =>
    mended.length + left.length === trial.targets.length &&
    scores.failuresIn([after]).every(({ id }) => inherited.has(id) || left.some((test) => test.id === id));
  const shared = { findings, patch, after, isAllMended: leavesOnly(tooRare) };
  const conclude = (verdict: Verdict, reason: string): Judgement => ({ verdict, reason, ...shared });
  if (mended.length === 0 && tooRare.length > 0) {
    const runs = Math.max(...tooRare.map((test) => proofOf(test, trial, rules).runsNeeded ?? 0));
    const reason = `"${tooRare[0]!.name}" never failed with the patch, but it would take about ${runs} runs to prove the repair, which is more than ${rules.repeat ? 'the task may make' : 'a task without `repeat` may make'}.`;
    return conclude('needs-human', reason);
  }
  if (!isWhole && mended.length === 0) {
    const problems = isGreen
      ? [...unsteady, 'nothing shows that the patch mended a test']
      : [testsAreRed(after) ? 'the tests still fail on a clean copy' : 'a check still fails on a clean copy'];
    findings.push(finding(FAILING_TESTS, problems, ''));
    return refuse(trial, (isGreen && !rules.repeat) || triage.settled ? 'rejected' : 'not-fixed', findings);
  }

  const left = Math.max(faultsOf(after).length, trial.targets.length - mended.length);
  const progress = `${mended.length} mended, ${left > 0 ? `${left} still failing` : 'but the command still fails'}`;
  findings.push(finding(FAILING_TESTS, [], isWhole ? 'all pass on a clean copy' : progress));
  if (!mended.every(isDiagnostic)) findings.push(finding('Passes twice', [], `what was mended has passed twice`));
  // One flake that resists does not cost the repair of another.
  if (!leavesOnly([...tooRare, ...resisting]) && patch.decisions.length > 0) {
    return refuse(trial, 'not-fixed', [...findings, finding('Proposal', ['a proposal must make everything pass'], '')]);
  }
  if (tooRare.length + resisting.length > 0) {
    const rest = `${resisting.length} still flaky, ${tooRare.length} too rare to prove`;
    return conclude(
      'partial',
      `The patch repairs ${mended.length} of ${trial.targets.length} failing tests (${rest}).`,
    );
  }
  if (!isWhole) {
    const caveat = 'What passed before still passes; anything that the command runs only after a success has not run.';
    const what = mended.some(isDiagnostic) ? 'of what is red' : 'tests';
    return conclude('partial', `The patch mends some ${what}: ${progress}. ${caveat}`);
  }
  if (triage.settled?.verdict === 'flaky') return conclude('flaky', `${triage.settled.reason} The patch does no harm.`);
  if (triage.settled) {
    const caveat = triage.hunt
      ? ` No flake showed in ${triage.hunt.runs} runs, so nothing shows that it repairs one.`
      : '';
    return conclude('passed', `The tests pass both without the patch and with it.${caveat}`);
  }
  const butKnown = after.known?.some(({ status }) => status === 'failed') ? ', but for the known failures' : '';
  const ofTests = after.tests ? `every test passes${butKnown}` : 'the tests exit with 0; per-test evidence was missing';
  const proofs = [after.checks?.length && 'every check passes', !rules.hasOnlyChecks && ofTests].filter(Boolean);
  const ofFlakes = triage.before.flakes ? ', and what was flaky is proven repaired' : '';
  return conclude('fixed', `With the patch alone, on a clean copy, ${proofs.join(' and ')}${ofFlakes}.`);
}

export function refuse(
  trial: Trial,
  verdict: Verdict,
  findings: readonly Finding[],
  lead = 'The patch failed verification',
): Judgement {
  const reason = `${lead}: ${problemsIn(findings).join('; ').replace(/\.$/, '')}.`;
  const { patch } = trial;
  return { verdict, reason, findings, patch, after: patch.runs.length > 0 ? trial.after : undefined };
}
