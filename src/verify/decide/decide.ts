// The only source of verdicts. It is pure: all that it knows is in the evidence.
import { failing, faultsOf, isDiagnostic, isRed, withoutStandIns } from '../../suite/suite-run.ts';
import { hasSoundPatch } from '../../transcript/verdict.ts';
import {
  type Conclusion,
  type Evidence,
  isNeed,
  type Need,
  type Patch,
  type PatchNeed,
  type Rules,
  type RunNeed,
} from '../evidence.ts';
import { finding, problemsIn } from '../findings.ts';
import { ADDED_TESTS, clear, REVIEW, reviewBeside } from './clearance.ts';
import { verdictOfEnding, verdictOfInterruption } from './endings.ts';
import { hiding, withoutInherited } from './inherited.ts';
import { type Judgement, judgeRuns, refuse } from './judge.ts';
import { accountsOf } from './proof.ts';
import { bestOf } from './scores.ts';
import type { Triage } from './triage-result.ts';
import { triage } from './triage.ts';
import { Trial } from './trial.ts';

/** How many of the model's earlier patches are verified, when its last one is no fix. */
const MAX_FALLBACKS = 3;
/** The model may answer one denial, but may not go on until the review gives in. */
const MAX_DENIALS = 2;

const BASELINE: RunNeed = { need: 'run', phase: 'baseline', selected: [] };

/** Gives the verdict, or names what it still needs. After an interruption it always gives a verdict. */
export function decide(evidence: Evidence): Conclusion | Need {
  const { unpatched, environmentProblem, interruption } = evidence;
  const baseline = unpatched.find(({ phase, focused }) => phase === 'baseline' && !focused);
  if (!baseline) return interruption ? verdictOfInterruption(interruption) : (headStart(evidence) ?? BASELINE);
  if (environmentProblem) return { verdict: 'error', reason: environmentProblem, before: withoutStandIns(baseline) };

  const found = withoutInherited(triage(evidence, baseline), evidence);
  const step = interruption ? makeDo(evidence, found) : proceed(evidence, found);
  if (isNeed(step)) return withReview(step, evidence, found);
  const history = step.history ?? (step.patch?.origin === 'history' ? 'reverified' : undefined);
  const { before, reruns, hunt } = found;
  const flakes = accountsOf(found, step.patch && new Trial(found, step.patch), evidence.rules);
  return { ...step, ...originsOf(step, found, evidence), history, before, reruns, hunt, flakes };
}

/** Lets the repair begin on a run of just the tests that are said to fail. It ends at a patch's first whole run, and never gives a verdict. */
function headStart(evidence: Evidence): Need | undefined {
  const { lead, rules, unpatched, patches, ending, environmentProblem } = evidence;
  // Two runs at once could meet outside an open sandbox, and a hunt needs the whole suite.
  if (!lead || !rules.isSealed || rules.repeat || rules.isPatchGiven || rules.hasOnlyChecks) return undefined;
  const first = unpatched.find(({ phase }) => phase === 'baseline');
  if (!first) return { ...BASELINE, only: lead };
  const hasRunWhole = patches.some(({ runs }) => runs.some(({ focused }) => !focused));
  if (failing(first).length === 0 || environmentProblem || ending || hasRunWhole) return undefined;
  const found = withoutInherited(triage(evidence, first), evidence);
  const step = proceed(evidence, found);
  const isEarly = isNeed(step) && (step.need === 'patch' || (step.need === 'run' && (step.only ?? step.patch)));
  return isEarly ? withReview(step, evidence, found) : undefined;
}

/** Where the failures came from, as far as that is known. */
function originsOf(
  { verdict, reason, patch }: Conclusion,
  found: Triage,
  { base, culprit }: Evidence,
): Partial<Conclusion> {
  const inherited = found.inherited && [...new Set(found.inherited.map(({ name }) => name))];
  const more = [
    verdict === 'partial' &&
      inherited &&
      `The merge base with ${base?.ref} has ${found.inherited?.length} of the failures too.`,
    culprit &&
      patch?.undoes.length &&
      `The patch undoes what commit ${culprit.commit.slice(0, 12)} did in ${patch.undoes.join(', ')}.`,
  ];
  return { inherited, culprit, reason: [reason, ...more].filter(Boolean).join(' ') };
}

function proceed(evidence: Evidence, found: Triage): Conclusion | Need {
  const { rules, ending } = evidence;
  if (found.pending) return found.pending;
  if (found.settled && !rules.isPatchGiven) return found.settled;

  const trials = evidence.patches.map((patch) => new Trial(found, patch));
  const current = trials.find(({ patch }) => patch.id === evidence.current);
  if (current?.patch.origin === 'given') return judgeGiven(current, rules);

  const latest = current && retest(current, rules);
  if (latest && (isNeed(latest) || latest.verdict !== 'rejected')) return latest;
  const isFinal = latest && current.patch.origin === 'model' && !mayTryAgain(latest, evidence);
  if (!isFinal && (!ending || ending.kind === 'given')) return patchNeed(found, current, latest);

  const judgements: Judgement[] = [];
  for (const trial of fallbacks(trials, current)) {
    const judgement = judge(trial, rules);
    if (isNeed(judgement)) return judgement;
    if (hasSoundPatch(judgement.verdict)) return { ...judgement, cutShort: lastWord(evidence)?.cutShort };
    if (trial.patch.origin === 'model') judgements.push(judgement);
  }
  if (found.otherwise) return judgements.find(({ verdict }) => verdict === 'needs-human') ?? found.otherwise;
  if (isFinal) return latest;
  const said = lastWord(evidence)!;
  const objection = judgements.find(({ verdict }) => verdict !== 'not-fixed');
  if (objection && said.verdict !== 'error') return objection;
  return {
    findings: judgements.find(({ patch }) => patch === current?.patch)?.findings,
    ...said,
    ...attemptOf(current),
  };
}

/** A green patch that is refused ends the model's work, unless the model may hear why. */
function mayTryAgain({ findings }: Judgement, { patches }: Evidence): boolean {
  const failed = findings.find(({ passed }) => !passed)?.name;
  return failed === ADDED_TESTS || (failed === REVIEW && patches.filter(isDenied).length < MAX_DENIALS);
}

const isDenied = ({ review }: Patch): boolean => review?.answer === 'deny';

/** The review that a step asks for, or that can run beside it, hears why the one before it said no. */
function withReview(step: Need, evidence: Evidence, found: Triage): Need {
  const denial = evidence.patches.filter(isDenied).sort((a, b) => b.id - a.id)[0]?.review?.reason;
  if (step.need === 'review') return { ...step, denial };
  const beside = step.need === 'run' && step.patch && reviewBeside(new Trial(found, step.patch), evidence.rules);
  return beside ? { ...step, beside: { ...beside, denial } } : step;
}

function judge(trial: Trial, rules: Rules): Need | Judgement {
  const judgement = judgeRuns(trial, rules);
  const isSound = !isNeed(judgement) && judgement.verdict !== 'rejected' && judgement.verdict !== 'not-fixed';
  return isSound ? clear(trial, rules, judgement) : judgement;
}

/** Nobody gave a reason for its changes to protected files, so they are refused unless the patch is sound. */
function judgeGiven(trial: Trial, rules: Rules): Need | Judgement {
  const judgement = judge(trial, rules);
  const { decisions } = trial.patch;
  if (isNeed(judgement) || judgement.verdict !== 'not-fixed' || decisions.length === 0) return judgement;
  return refuse(trial, 'rejected', [...judgement.findings, finding('Proposal', decisions, '')]);
}

/** Judges a patch in full only if it turns the tests green. Undefined means that there is more for the model to do. */
function retest(trial: Trial, rules: Rules): Need | Judgement | undefined {
  const { patch, scores, triage } = trial;
  if (problemsIn(patch.findings).length > 0) return undefined;
  if (patch.runs.length === 0)
    return { ...trial.run(triage.targets), phase: patch.origin === 'model' ? 'retest' : 'verify' };

  const [targets, inherited] = [trial.targets, triage.inherited ?? []].map(
    (tests) => new Set(tests.map(({ id }) => id)),
  );
  const isStillRed = scores.failuresIn(patch.runs).some((test) => {
    const { passed, failed } = trial.with(test);
    if (inherited!.has(test.id)) return false;
    return targets!.has(test.id) || (passed === 0 && (failed >= 2 || isDiagnostic(test)));
  });
  // A target that is absent from a red run did not get to run.
  if (isStillRed || (patch.runs.every(isRed) && trial.passing.length < targets!.size)) return undefined;
  const judgement = judgeRuns(trial, rules);
  if (isNeed(judgement) || judgement.verdict === 'rejected') return judgement;
  return judgement.isAllMended ? clear(trial, rules, judgement) : undefined;
}

/** `refusal` is that of a current patch that is green. */
function patchNeed(
  { scores, targets, runs, before, shown, inherited = [] }: Triage,
  current?: Trial,
  refusal?: Judgement,
): PatchNeed {
  const patch = current?.patch;
  const red = (refusal ? patch?.withAddedTests : patch?.runs)?.filter(isRed) ?? [];
  return {
    need: 'patch',
    before,
    shown: shown ?? before,
    rerun: { need: 'run', phase: 'rerun', ...scores.select(targets, runs) },
    problems: problemsIn(refusal?.findings.filter(({ name }) => name === ADDED_TESTS) ?? patch?.findings ?? []),
    denial: refusal && patch && isDenied(patch) ? patch.review?.reason : undefined,
    after:
      red.length > 0
        ? bestOf(
            red.map((run) => hiding(run, inherited)),
            (run) => faultsOf(run).length,
          )
        : undefined,
    mended: current?.passing.map(({ name }) => name) ?? [],
    addsTests: patch?.core !== undefined,
  };
}

/** The patches that mend the most, and among equals the earliest, since later edits added nothing that a test can see. */
function fallbacks(trials: readonly Trial[], current: Trial | undefined): Trial[] {
  const promising = trials
    .map((trial) => ({ trial, mended: trial.passing.length }))
    .filter(({ mended }) => mended > 0)
    .sort((a, b) => b.mended - a.mended || a.trial.patch.id - b.trial.patch.id)
    .map(({ trial }) => trial);
  // The last patch gets a whole run in any case, since its tests may need the others beside them. But not to hang again.
  const last = current && !current.patch.runs.some(({ timedOut }) => timedOut) ? [current] : [];
  return [...new Set([...promising.slice(0, MAX_FALLBACKS), ...last])];
}

/** The best that can be said with no further run. */
function makeDo(evidence: Evidence, found: Triage): Conclusion {
  const { rules, patches, interruption } = evidence;
  const trials = patches.map((patch) => new Trial(found, patch));
  const current = trials.find(({ patch }) => patch.id === evidence.current);
  for (const trial of found.pending || found.settled ? [] : fallbacks(trials, current)) {
    const judgement = judge(trial, rules);
    if (isNeed(judgement)) continue;
    const isUnproven = judgement.verdict === 'needs-human' && interruption!.kind === 'out-of-time';
    if (isUnproven || hasSoundPatch(judgement.verdict)) return { ...judgement, cutShort: true };
  }
  const said = interruption!.kind === 'out-of-time' && lastWord(evidence);
  return { ...(said || verdictOfInterruption(interruption!)), ...attemptOf(current), cutShort: true };
}

function lastWord({ ending }: Evidence): Conclusion | undefined {
  return ending && ending.kind !== 'given' ? verdictOfEnding(ending) : undefined;
}

function attemptOf(trial: Trial | undefined): Pick<Conclusion, 'patch' | 'after'> {
  if (!trial || trial.patch.origin === 'history') return {};
  return { patch: trial.patch, after: trial.patch.runs.length > 0 ? trial.after : undefined };
}
