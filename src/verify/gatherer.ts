import type { Intent } from '../brief/intent.ts';
import { research, type Research } from '../brief/research.ts';
import type { Model } from '../model/model.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { caveatsOf } from '../suite/caveats.ts';
import { environmentProblem } from '../suite/diagnose.ts';
import { failing, isRed, type SuiteRun, testsAreRed } from '../suite/suite-run.ts';
import { createProtection, type Protection } from '../suite/protection.ts';
import { redactRun } from '../suite/redact-run.ts';
import { undone } from '../workspace/revisions.ts';
import { runVerify } from './commands.ts';
import { decide } from './decide/decide.ts';
import type { Conclusion, Ending, Evidence, Interruption, Need, Patch, PatchNeed, Run, RunNeed } from './evidence.ts';
import { isNeed, type ReviewNeed } from './evidence.ts';
import { examine, isSamePatch } from './examine.ts';
import type { Offer } from './offer.ts';
import { canRunAtBase } from './past.ts';
import { reviewPatch } from './review/review.ts';
import { timeoutOf, titleOf } from './run-terms.ts';
import { findTampering } from './tampering.ts';
import type { Tester } from './tester.ts';

/** With ten failures in a row, a test that passes half the time gets this far once in a thousand times. */
const ENOUGH_RERUNS = 10;
const NO_RESULTS =
  'Per-test evidence was missing before the patch. For a runner that is not recognised, `results` adds it.';
/** Keeps a task's evidence, and gets whatever more `decide` asks for. */
export class Gatherer {
  /** What the sandbox keeps out that may be why the tests fail. */
  caveats: string[] = [];
  #evidence: Omit<Evidence, 'timeLeft'>;
  #protection: Promise<Protection> | undefined;
  #research: Promise<Research> | undefined;
  #intent: Intent | undefined;
  #phase = '';
  /** The tester's `adaptations` when the first run ended. */
  #adaptations: number | undefined;
  /** Each patch as it came, by its id. */
  readonly #offers: Offer[] = [];

  constructor(
    private readonly tester: Tester,
    private readonly reviewer: Model,
    start: Pick<Evidence, 'rules' | 'lead'>,
    private readonly lastGreen: string | undefined,
    private readonly clock: { left: number },
  ) {
    this.#evidence = { ...start, unpatched: [], patches: [] };
  }

  /** Goes on until there is a verdict, or only a patch can help. `retestSignal` may end a retest, but no verification. */
  async gather(retestSignal?: AbortSignal): Promise<Conclusion | PatchNeed> {
    for (;;) {
      if ((this.#adaptations ?? Infinity) < this.tester.adaptations) await this.#startOver();
      const step = decide({ ...this.#evidence, timeLeft: this.clock.left });
      if (!isNeed(step) || step.need === 'patch') return step;
      await this.#meet(step, retestSignal);
    }
  }

  /** The verdict, if no further patch comes. */
  conclude(ending: Ending): Promise<Conclusion> {
    this.#learn({ ending });
    return this.gather() as Promise<Conclusion>;
  }

  /** The verdict, if nothing further can be run. */
  interrupt(interruption: Interruption): Conclusion {
    return decide({ ...this.#evidence, timeLeft: this.clock.left, interruption }) as Conclusion;
  }

  /** Which files a patch may change. It is known once the tests have run. */
  protection(): Promise<Protection> {
    const { task, tree } = this.tester;
    return (this.#protection ??= createProtection(task, tree, this.#baseline));
  }

  /** Says what was meant to change: the branch before the first run, or the commit at fault before the first request. */
  follow(intent: Intent, culprit?: Evidence['culprit']): void {
    this.#intent = intent;
    this.#research = undefined;
    this.#learn({ culprit });
  }

  /** The code around the failures of an unpatched run, for the brief and the review. */
  research(shown: Run): Promise<Research> {
    const { task, tree, transcript } = this.tester;
    const past = this.#intent ?? this.lastGreen;
    return (this.#research ??= research(task, tree, redactRun(shown, transcript.redactor), past));
  }

  /** Makes this the current patch, or withdraws the current one. One that was seen before keeps its evidence. */
  async offer(offer: Offer | undefined): Promise<void> {
    this.#learn({ ending: undefined, current: undefined });
    if (!offer) return;
    await this.tester.stopRerunning();
    const examined = await this.#examine(offer);
    if (offer.origin === 'fix' && examined.changes.length === 0) return;
    const { patches } = this.#evidence;
    const known = patches.find((patch) => isSamePatch(patch, examined));
    const patch = known ?? { ...examined, id: this.#offers.push(offer) - 1 };
    this.#learn({ patches: known ? patches : [...patches, patch], current: patch.id });
    this.#phase = '';
  }

  /** The wait for a model is the time to find out whether the failing tests ever pass by themselves. */
  rerunWhileIdle({ rerun: { only, selected } }: PatchNeed): void {
    const wantsMore = (): boolean => this.#evidence.unpatched.length < ENOUGH_RERUNS;
    if (!wantsMore() || selected.length === 0) return;
    this.tester.rerunWhileIdle(only, (run) => {
      this.#addUnpatched({ ...run, phase: 'rerun', selected, took: run.ms });
      return wantsMore();
    });
  }

  /** The whole one; during a head start, the focused one. */
  get #baseline(): Run {
    return this.#evidence.unpatched.findLast(({ phase }) => phase === 'baseline')!;
  }

  /** Whether the model is at work on what a focused run has shown, while the whole suite runs. */
  get #isAhead(): boolean {
    return this.#baseline.focused;
  }

  async #examine(offer: Offer): Promise<Omit<Patch, 'id'>> {
    const known = { protection: await this.protection(), baseline: this.#baseline, intent: this.#intent };
    return examine(offer, this.tester, known);
  }

  async #meet(need: Exclude<Need, PatchNeed>, retestSignal?: AbortSignal): Promise<void> {
    switch (need.need) {
      case 'run': {
        if (need.phase === 'base') return this.#runAtBase(need);
        const both = [
          this.#run(need, need.phase === 'retest' ? retestSignal : undefined),
          ...(need.beside ? [this.#review(need.beside)] : []),
        ];
        await Promise.allSettled(both);
        return void (await Promise.all(both));
      }
      case 'verify': {
        const into = need.patch.core && 'withAddedTests';
        return this.#run({ need: 'run', phase: 'verify', patch: need.patch, into, selected: [] }, undefined, true);
      }
      case 'review':
        return this.#review(need);
    }
  }

  async #review(need: ReviewNeed): Promise<void> {
    const { task, tree, sandboxes, transcript, signal } = this.tester;
    const subject = {
      task,
      tree,
      protection: await this.protection(),
      research: await this.research(need.shown),
      withheld: [...sandboxes.withheld.files, ...sandboxes.withheld.variables],
      redact: transcript.redactor.redact,
    };
    this.#amend(need.patch, { review: await reviewPatch(this.reviewer, need, subject, signal) });
  }

  async #run(need: RunNeed, signal?: AbortSignal, mustVerify = false): Promise<void> {
    const { tester } = this;
    const { phase, patch, into, selected, only, conditions, label, round } = need;
    const changes = !patch || into === 'controls' ? [] : into ? patch.changes : (patch.core ?? patch.changes);
    const seen: Pick<Run, 'tampering'> & Pick<Patch, 'verified'> = {};
    const inspect = async (sandbox: Sandbox, run: SuiteRun): Promise<void> => {
      if (!patch || into === 'controls' || (this.#isAhead && run.focused)) return;
      // Only the whole baseline shows which files are tests, and which the tests write anyway.
      const protection = this.#isAhead
        ? createProtection(tester.task, tester.tree, await tester.baseline())
        : this.protection();
      seen.tampering = await findTampering(sandbox, changes, tester, await protection);
      // The `verify` commands run in the copy of a test run, so running them now spares a green suite another run.
      const isDue = mustVerify || (changes === patch.changes && !run.focused && !isRed(run));
      if (isDue && tester.task.verify.length > 0 && !patch.verified) seen.verified = await runVerify(tester, sandbox);
    };
    this.#announce(titleOf(need, tester.task));
    const timeout = timeoutOf(need, changes.length > 0, this.#evidence.unpatched, tester.task);
    const started = performance.now();
    const options = { phase, only, conditions, signal, timeout, inspect };
    const result = await (phase === 'baseline' && !only ? tester.baseline() : tester.run(changes, options));
    const took = performance.now() - started;

    const run: Run = { ...result, phase, selected, only, conditions, label, round, took, tampering: seen.tampering };
    const list = into ?? 'runs';
    if (patch) this.#amend(patch, { [list]: [...patch[list], run], verified: patch.verified ?? seen.verified });
    else if (phase === 'baseline') await this.#startFrom(run);
    else this.#addUnpatched(run);
    // A change in a folder that was too large to copy may be what mended the tests, as a service's return may.
    const { rules } = this.#evidence;
    if (phase === 'verify' && rules.isSealed && (await tester.tree.hasDrifted()))
      this.#learn({ rules: { ...rules, isSealed: false } });
  }

  /** Copies are now made in another way, and that alone may mend a test. So the runs so far cannot be compared with later ones. */
  async #startOver(): Promise<void> {
    await this.tester.forget();
    const patches = this.#evidence.patches.map((patch) => ({ ...patch, runs: [], controls: [], withAddedTests: [] }));
    this.#learn({ unpatched: [], patches });
    this.#adaptations = undefined;
  }

  /**
   * A focused baseline gives a head start, and sets the whole one going. When that comes, a test that it does not fail
   * no longer counts in the earlier runs, and each patch is examined again, since more files may have proved to be tests.
   */
  async #startFrom(run: Run): Promise<void> {
    await this.tester.stopRerunning();
    this.#adaptations ??= this.tester.adaptations;
    const failed = new Set(failing(run).map(({ id }) => id));
    const unpatched = this.#evidence.unpatched.map((each) => ({
      ...each,
      selected: each.selected.filter((id) => failed.has(id)),
    }));
    this.#learn({ unpatched: [...unpatched, { ...run, selected: run.focused ? [...failed] : [] }] });
    this.#protection = undefined;
    if (run.focused) this.tester.baseline().catch(() => {});
    await this.#examineBaseline(run);
    for (const patch of this.#evidence.patches) {
      const examined = await this.#examine(this.#offers[patch.id]!);
      const { smells, tests, orphans, undoes } = examined;
      const anew = { core: undefined, review: undefined, verified: undefined, ...examined };
      this.#amend(patch, isSamePatch(patch, examined) ? { smells, tests, orphans, undoes } : anew);
    }
  }

  async #runAtBase({ phase, selected, only }: RunNeed): Promise<void> {
    const { ref, runs = [] } = this.#evidence.base!;
    this.#announce(`Running the failing tests at the merge base with ${ref}`);
    const run = await this.tester.run(undone(this.#intent!.changes), { phase, only }).catch(() => undefined);
    this.tester.signal.throwIfAborted();
    this.#learn({ base: { ref, runs: run && [...runs, { ...run, phase, selected, took: run.ms }] } });
  }

  async #examineBaseline(run: Run): Promise<void> {
    const { task, tree, sandboxes, transcript } = this.tester;
    if (task.base && this.#intent && isRed(run)) {
      const runs = canRunAtBase(this.#intent, (await this.protection()).roleOf) ? [] : undefined;
      this.#learn({ base: { ref: task.base.ref, runs } });
    }
    const problem = await environmentProblem(run, this.tester, this.tester.signal);
    this.#learn({ environmentProblem: problem });
    if (!problem && testsAreRed(run)) {
      this.caveats = await caveatsOf(run, task, tree, sandboxes);
      const notes = [...this.caveats, run.tests || run.diagnostics?.length ? '' : NO_RESULTS];
      for (const text of run.focused ? [] : notes.filter(Boolean)) transcript.record({ type: 'note', text });
    }
  }

  #announce(text: string): void {
    if (text !== this.#phase) this.tester.transcript.record({ type: 'phase', text });
    this.#phase = text;
  }

  #learn(more: Partial<Evidence>): void {
    this.#evidence = { ...this.#evidence, ...more };
  }

  #addUnpatched(run: Run): void {
    this.#learn({ unpatched: [...this.#evidence.unpatched, run] });
  }

  #amend({ id }: Patch, more: Partial<Patch>): void {
    this.#learn({ patches: this.#evidence.patches.map((patch) => (patch.id === id ? { ...patch, ...more } : patch)) });
  }
}
