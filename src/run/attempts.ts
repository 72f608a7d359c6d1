import type { Progress } from '../agent/loop.ts';
import { KEEP_GOING } from '../agent/system-prompt.ts';
import { failureText } from '../suite/failure-text.ts';
import { isRed, type SuiteRun } from '../suite/suite-run.ts';
import type { ModelMessage } from '../transcript/format.ts';
import { CleanRun } from '../verify/clean-run.ts';
import { compareRuns } from '../verify/compare.ts';
import type { Judgement } from '../verify/verification.ts';
import type { Change } from '../workspace/change.ts';
import { makePatch } from '../workspace/patch.ts';
import { type Case, judge } from './case.ts';

/** At no real cost, a suite this quick is retested whole, and on a clean copy meanwhile in case it is green. */
const QUICK_SUITE_MS = 1000;
const MAX_FAILURE_CHARS = 6000;
const PARTIALS_KEPT = 3;

interface Attempt {
  changes: Change[];
  patch: Buffer;
  run: SuiteRun;
  /** The run saw these changes and nothing else. */
  clean: boolean;
}

/** Retests after each turn that changed files, verifies on green, and remembers the best steps on the way. */
export class Attempts {
  /** The judgement of the patch that turned the tests green. */
  final: Judgement | undefined;
  lastRun: SuiteRun | undefined;
  /** What the model said of the cause. */
  explanation: string | undefined;
  #partials: (Attempt & { mended: number })[] = [];
  #testedState = '';
  readonly #isQuick: boolean;
  #retestWhole: boolean;

  constructor(private readonly subject: Case) {
    this.#isQuick = subject.baseline.run.ms < QUICK_SUITE_MS;
    this.#retestWhole = this.#isQuick;
  }

  async afterTurn(message: ModelMessage, signal: AbortSignal): Promise<Progress> {
    const { copy, baseline } = this.subject;
    if (baseline.flakiness()) return { done: true };
    if (message.calls.length === 0) {
      // The model thinks that it is done, and a test may need the others beside it to pass.
      const isUnsure = this.lastRun?.focused && copy.changes.length > 0;
      this.#retestWhole ||= isUnsure === true;
      return isUnsure ? this.#retest(signal) : { done: false, remark: KEEP_GOING };
    }
    await copy.refresh();
    const ignored = copy.ignoredEdits
      .splice(0)
      .map((file) => `Git ignores ${file}, so it cannot be part of the fix.\n`);
    if (copy.state === this.#testedState) return { done: false, remark: ignored.join('') };
    this.#testedState = copy.state;
    this.explanation = explanationIn(message) ?? this.explanation;
    if (copy.changes.length === 0) return { done: false, remark: 'The files are as they were at the start.' };
    const progress = await this.#retest(signal);
    return progress.done ? progress : { done: false, remark: ignored.join('') + progress.remark };
  }

  /** The judgement of the best step that verifies, or else of the last one tried. */
  async bestPartial(): Promise<Judgement | undefined> {
    let judgement: Judgement | undefined;
    for (const attempt of this.#partials) {
      judgement = await this.#verify(attempt);
      if (judgement.verdict !== 'rejected' && judgement.verdict !== 'not-fixed') break;
    }
    return judgement;
  }

  async #retest(signal: AbortSignal): Promise<Progress> {
    const { bench, baseline, copy } = this.subject;
    const { changes } = copy;
    bench.transcript.record({ type: 'phase', text: 'Retesting' });
    const retesting = copy.retest({ only: this.#retestWhole ? undefined : baseline.focus, signal });
    const ahead = this.#isQuick && bench.isSealed ? new CleanRun(bench, changes) : undefined;
    try {
      const [run, patch] = await Promise.all([retesting, makePatch(bench.tree.root, changes)]);
      this.lastRun = run;
      return await this.#weigh({ changes, patch, run, clean: !copy.ranCommands }, ahead, signal);
    } finally {
      await ahead?.close();
    }
  }

  async #weigh(attempt: Attempt, ahead: CleanRun | undefined, signal: AbortSignal): Promise<Progress> {
    const { bench, copy } = this.subject;
    const { run } = attempt;
    if (isRed(run)) {
      this.#keepIfProgress(attempt);
      const failures = failureText(bench.redacted(run), MAX_FAILURE_CHARS);
      return { done: false, remark: `The runner retested, and the tests fail:\n${failures}` };
    }

    // A server that the model left running must not answer the tests of the clean copy.
    const endsHere = bench.sharesNetwork && copy.ranCommands;
    if (endsHere) await copy.sandbox.close();
    const judgement = await this.#verify(attempt, ahead);
    if (judgement.verdict === 'not-fixed' && run.focused && !endsHere) {
      // The retest left out files that fail. The model learns of them from its own copy, not from verification.
      this.#retestWhole = true;
      return this.#retest(signal);
    }
    this.final = judgement.verdict === 'not-fixed' ? { ...judgement, verdict: 'rejected' } : judgement;
    return { done: true };
  }

  #keepIfProgress(attempt: Attempt): void {
    const { mended, broken, missing, skipped } = compareRuns(this.subject.baseline.run, attempt.run);
    if (mended.length === 0 || broken.length + missing.length + skipped.length > 0) return;
    // Among equals the earliest wins, since later edits added nothing that a test can see.
    this.#partials = [...this.#partials, { ...attempt, mended: mended.length }]
      .sort((a, b) => b.mended - a.mended)
      .slice(0, PARTIALS_KEPT);
  }

  #verify({ changes, patch, run, clean }: Attempt, ahead?: CleanRun): Promise<Judgement> {
    const paths = changes.map((change) => change.path);
    return judge(this.subject, { patch, paths, ahead, firstPass: clean ? run : undefined });
  }
}

function explanationIn({ text, calls }: ModelMessage): string | undefined {
  const said = [text, ...calls.map((call) => call.args.instruction)];
  return said
    .find((each): each is string => typeof each === 'string' && each.trim() !== '')
    ?.trim()
    .slice(0, 1000);
}
