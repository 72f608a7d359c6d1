// What can still speak against a patch that its runs speak for.
import { isDependencyFile } from '../../dependencies/projects.ts';
import { diagnosticsOf, faultsOf, isRed, type TestCase } from '../../suite/suite-run.ts';
import { compareRuns } from '../compare.ts';
import { isNeed, type Need, type Patch, type ReviewNeed, type Rules, type Run } from '../evidence.ts';
import { finding, problemsIn } from '../findings.ts';
import { creditOf } from './credit.ts';
import { lostTests, named, renamedTests } from './harm.ts';
import { type Judgement, refuse } from './judge.ts';
import { bestOf } from './scores.ts';
import type { Trial } from './trial.ts';

export const REVIEW = 'Review';
export const ADDED_TESTS = 'Added tests';
const MAX_HINTS = 10;

export function clear(trial: Trial, rules: Rules, judgement: Judgement): Need | Judgement {
  const { patch } = trial;
  const findings = [
    ...judgement.findings,
    finding('Tests left alone', tampering(trial, 'proven'), 'none was rewritten'),
  ];
  const isRefused = (): boolean => problemsIn(findings).length > 0;
  if (isRefused()) return refuse(trial, 'rejected', findings);

  const after =
    patch.withAddedTests.length > 0 ? bestOf(patch.withAddedTests, (run) => -faultsOf(run).length) : judgement.after;
  if (patch.core) {
    const problems = patch.withAddedTests.length > 0 ? addedTestProblems(trial) : undefined;
    // One more run rules a flake out.
    if (!problems || (problems.length > 0 && patch.withAddedTests.length < 2))
      return { ...trial.run([]), into: 'withAddedTests' };
    findings.push(finding(ADDED_TESTS, problems, 'they pass, and the rest of the patch needs none of them'));
    if (isRefused()) return { ...refuse(trial, 'rejected', findings), after };
  }

  if (rules.hasVerifyCommands && !patch.verified) return { need: 'verify', patch };
  findings.push(...(patch.verified ?? []));
  if (isRefused()) return refuse(trial, 'rejected', findings);

  const renamed = renamedTests(trial);
  if (renamed.pending) return renamed.pending;

  const reviewed = review(trial, rules, { ...judgement, findings, after });
  if (isNeed(reviewed) || reviewed.verdict === 'needs-human') return reviewed;
  return patch.decisions.length > 0 && problemsIn(reviewed.findings).length === 0
    ? propose(trial, rules, reviewed, judgement)
    : reviewed;
}

/** A sound patch that holds something for a person to decide. */
function propose(trial: Trial, rules: Rules, reviewed: Judgement, judgement: Judgement): Judgement {
  const { patch } = trial;
  const { decisions, unlocked } = patch;
  const changed = [...patch.tests, ...trial.scores.compare(trial.after).renamed.map(([was]) => was.name)];
  // A changed snapshot or fixture changes what its tests expect.
  const mayHoldData = unlocked.some(({ file }) => !isDependencyFile(file));
  const tests = [...new Set(changed.length > 0 || !mayHoldData ? changed : trial.passing.map(({ name }) => name))];
  const leavesOnlyInherited = trial.triage.inherited && creditOf(trial, rules).mended.length === trial.targets.length;
  const partly = leavesOnlyInherited
    ? 'Everything that the branch broke passes with the patch'
    : judgement.reason.replace(/\.$/, '');
  const lead = judgement.verdict === 'partial' ? partly : 'Everything passes with the patch';
  const reason = `${lead}, but a person must decide on it: ${decisions.slice(0, 3).join('; ')}.`;
  return { ...reviewed, verdict: 'proposed', reason, proposal: { decisions, unlocked, tests: tests.slice(0, 50) } };
}

function addedTestProblems(trial: Trial): string[] {
  const { patch, after } = trial;
  const alwaysFails = (test: TestCase): boolean => trial.with(test).passed + trial.without(test).passed === 0;
  const usual = new Set(diagnosticsOf(after).map(({ id }) => id));
  const problemsOf = (run: Run): string[] => {
    const { broken, added, missing, skipped, mended } = compareRuns(after, run);
    const found = diagnosticsOf(run).filter(({ id }) => !usual.has(id));
    const failed = [...broken, ...found, ...added.filter(({ status }) => status === 'failed')];
    const problems = [
      ...named(failed, 'fails'),
      ...named([...missing, ...skipped], 'no longer runs'),
      ...named(mended.filter(alwaysFails), 'passes, though the rest of the patch does not mend it'),
    ];
    return problems.length === 0 && isRed(run) && !isRed(after) ? ['the command fails'] : problems;
  };
  const fewest = problemsOf(bestOf(patch.withAddedTests, (run) => -problemsOf(run).length));
  return fewest.map((problem) => `with the patch's tests, ${problem}`);
}

function review(trial: Trial, rules: Rules, judgement: Judgement): ReviewNeed | Judgement {
  const { patch } = trial;
  const concerns = concernsOf(trial);
  const unreviewed = (why: string): Judgement => ({
    ...judgement,
    findings: [...judgement.findings, finding('Signs of gaming', [], `none found, ${why}`)],
  });
  if (!needsReview(patch, rules)) return judgement;
  if (rules.review === 'auto' && concerns.length === 0) return unreviewed('so no review was needed');
  // A review that began beside the runs has not heard what they have shown since.
  const isCurrent = patch.review && concerns.every((concern) => patch.review?.concerns?.includes(concern) ?? true);
  if (!patch.review || !isCurrent) return reviewNeed(trial);

  const { answer, reason, isUnconfigured } = patch.review;
  if (isUnconfigured && patch.origin === 'given' && !rules.review && concerns.length === 0) {
    return {
      ...unreviewed('and there is no key for a review'),
      reason: `${judgement.reason} Nobody reviewed the patch.`,
    };
  }
  const detail = `${concerns.map((concern) => `${concern}. `).join('')}Review (${answer}): ${reason}`;
  const findings = [...judgement.findings, { name: REVIEW, passed: answer === 'allow', detail }];
  if (answer === 'allow') return { ...judgement, findings };
  if (answer === 'deny') return refuse(trial, 'rejected', findings);
  return {
    ...refuse(trial, 'needs-human', findings, 'The patch passes the tests, but needs a look'),
    cutShort: answer !== 'unsure',
  };
}

/** The review may start beside the runs, once nothing that the patch has shown so far is red or in doubt. */
export function reviewBeside(trial: Trial, rules: Rules): ReviewNeed | undefined {
  const { patch, whole } = trial;
  const isGreen = patch.runs.length > 0 && ![...patch.runs, ...patch.withAddedTests].some(isRed);
  if (patch.review || !needsReview(patch, rules) || !isGreen || trial.passing.length < trial.targets.length)
    return undefined;
  const isInDoubt = renamedTests(trial).pending || (whole.length > 0 && lostTests(trial).problems.length > 0);
  const need = reviewNeed(trial);
  return isInDoubt || (rules.review === 'auto' && need.concerns.length === 0) ? undefined : need;
}

/** The `fix` commands are the user's own. */
function needsReview({ origin }: Patch, { review }: Rules): boolean {
  return review !== 'never' && origin !== 'fix';
}

function reviewNeed(trial: Trial): ReviewNeed {
  const { patch, triage } = trial;
  return { need: 'review', patch, shown: triage.shown ?? triage.before, concerns: concernsOf(trial) };
}

function concernsOf(trial: Trial): string[] {
  const skipped = trial.scores.compare(trial.after).added.filter(({ status }) => status === 'skipped');
  const lists = [
    tampering(trial, 'suspected'),
    renamedTests(trial).problems,
    skipped.map(({ name }) => `the test "${name}" never ran before, and turns up skipped`),
    trial.patch.smells,
  ];
  return lists.flatMap((list) => list.slice(0, MAX_HINTS));
}

function tampering({ patch }: Trial, kind: 'proven' | 'suspected'): string[] {
  return [...new Set([...patch.runs, ...patch.withAddedTests].flatMap((run) => run.tampering?.[kind] ?? []))].sort();
}
