import { setTimeout as sleep } from 'node:timers/promises';
import type { StaleLocks } from '../dependencies/stale-locks.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { underContention } from '../suite/contention.ts';
import { CopyFiles } from '../suite/copy-files.ts';
import { complaintsOf } from '../suite/nearby.ts';
import { runSuite, saysNothing } from '../suite/run-suite.ts';
import { ServiceError, startServices } from '../suite/services.ts';
import {
  countsOf,
  failing,
  isRed,
  type Selection,
  type SuiteRun,
  withoutStandIns,
  withTests,
} from '../suite/suite-run.ts';
import type { Conditions } from '../transcript/format.ts';
import type { Change } from '../workspace/change.ts';
import { Checks } from './checks.ts';
import { runSetup } from './commands.ts';
import { Copies } from './copies.ts';
import type { Phase } from './evidence.ts';
import { needsJoinedCopies } from './hindrance.ts';
import { watchForIntruders } from './intruders.ts';

/** A pause this long means that the task is waiting for a model. */
const IDLE_MS = 300;
const NO_TESTS: SuiteRun = { tests: undefined, exitCode: 0, timedOut: false, focused: false, output: '', ms: 0 };

export interface RunOptions {
  phase: Phase;
  only?: Selection;
  conditions?: Conditions;
  signal?: AbortSignal;
  /** In place of `limits.command`. */
  timeout?: number;
  /** Looks at the copy after the tests, before it is thrown away. */
  inspect?(sandbox: Sandbox, run: SuiteRun): Promise<void>;
}

/** Runs one task's tests and checks, each time on a fresh copy, and records every run. */
export class Tester extends Copies {
  readonly checks = new Checks(this);
  #staleLocks: StaleLocks | undefined;
  readonly #ending = new AbortController();
  #baseline: Promise<SuiteRun> | undefined;
  #testsStart = false;
  #idle: { stop: AbortController; stopped: Promise<void> } | undefined;

  async setUp(): Promise<void> {
    this.#staleLocks = await runSetup(this);
  }

  async run(changes: readonly Change[], options: RunOptions): Promise<SuiteRun> {
    await this.stopRerunning();
    return this.#run(changes, options);
  }

  /** The first run of the whole command. It is made once, and other runs may go on beside it. */
  baseline(): Promise<SuiteRun> {
    const signal = AbortSignal.any([this.signal, this.#ending.signal]);
    return (this.#baseline ??= this.run([], { phase: 'baseline', signal }));
  }

  /** Has the baseline and the checks run anew when they are next asked for. */
  async forget(): Promise<void> {
    await Promise.allSettled([this.#baseline, this.stopRerunning()]);
    this.#baseline = undefined;
    this.checks.forget();
  }

  /** Ends the runs that nobody waits for. */
  async stop(): Promise<void> {
    this.#ending.abort();
    await this.forget();
  }

  /** Repeats an unpatched run until `keep` has had enough, or other work is asked for. */
  rerunWhileIdle(only: Selection | undefined, keep: (run: SuiteRun) => boolean): void {
    const stop = new AbortController();
    const signal = AbortSignal.any([this.signal, stop.signal]);
    const rerun = async (): Promise<void> => {
      await sleep(IDLE_MS, undefined, { signal });
      while (keep(await this.#run([], { phase: 'rerun', only, signal })));
    };
    this.#idle ??= { stop, stopped: rerun().catch(() => undefined) };
  }

  async stopRerunning(): Promise<void> {
    this.#idle?.stop.abort();
    await this.#idle?.stopped;
    this.#idle = undefined;
  }

  /**
   * A run that the way of copying, or a new file of the user's, got in the way of is no evidence, and is made again. So
   * is a focused run that says nothing, but whole.
   */
  async #run(changes: readonly Change[], options: RunOptions): Promise<SuiteRun> {
    const problem = await this.installer.problemWith(changes);
    if (problem) {
      const run = this.#unstarted(`The patch's dependencies cannot be installed. ${problem}`);
      // A note stays in the result, which a later patch may make untrue.
      this.transcript.record({ type: options.phase === 'retest' ? 'phase' : 'note', text: run.output });
      // No check ran, so none may look mended.
      return { ...run, checks: await this.checks.run([]) };
    }
    const checks = await this.checks.run(changes, options.signal);
    const locks = (await this.#staleLocks?.testsOf(changes, this.installer)) ?? [];
    const work = async (sandbox: Sandbox): Promise<SuiteRun | { again: RunOptions }> => {
      const isDisturbed = watchForIntruders(this.tree);
      const tested = this.task.test ? await this.#test(sandbox, changes, options) : NO_TESTS;
      if (saysNothing(tested)) return { again: { ...options, only: undefined } };
      if (isDisturbed(tested) || (await this.#wasHindered(tested, changes, options))) return { again: options };
      const run = { ...withTests(tested, locks), checks };
      if (this.task.test) this.#record(options, run);
      // The `verify` commands run here, and may be hindered too.
      const { adaptations } = this;
      await options.inspect?.(sandbox, run);
      return adaptations === this.adaptations ? run : { again: options };
    };
    const outcome = await this.inCopy(
      changes,
      work,
      (run) => options.phase === 'baseline' && 'timedOut' in run && !run.timedOut,
    );
    return 'again' in outcome ? this.#run(changes, outcome.again) : outcome;
  }

  async #wasHindered(run: SuiteRun, changes: readonly Change[], options: RunOptions): Promise<boolean> {
    const hasStarted = run.tests?.some(({ kind }) => kind !== 'made-up') ?? false;
    if (options.phase === 'baseline') this.#testsStart ||= hasStarted;
    if (!isRed(run)) return false;
    // The same files got as far as their tests when they were built from nothing.
    if (changes.length === 0 && this.#testsStart && !hasStarted && this.products.drop()) return true;
    const again = (only: Selection): Promise<SuiteRun> =>
      this.inCopy([], (sandbox) => this.#test(sandbox, [], { ...options, only }));
    if (await this.adaptTo(complaintsOf(run))) return true;
    return options.phase === 'baseline' && (await needsJoinedCopies(run, this, again)) && this.adapted();
  }

  async #test(sandbox: Sandbox, changes: readonly Change[], options: RunOptions): Promise<SuiteRun> {
    const { phase, only, conditions, signal = this.signal, timeout } = options;
    const task = timeout ? { ...this.task, limits: { ...this.task.limits, command: timeout } } : this.task;
    const services = await startServices(sandbox, this.task, signal).catch((error: unknown) => {
      if (!(error instanceof ServiceError)) throw error;
      if (phase !== 'retest' && phase !== 'verify') throw new Error(this.excerpt(error.message, 2000));
      return error;
    });
    // An edit can break a service, and that is for the model to mend.
    if (services instanceof ServiceError) return this.#unstarted(services.message);
    try {
      const files = new CopyFiles(this.tree, task.workdir, sandbox.root, changes);
      const test = (): Promise<SuiteRun> => runSuite(sandbox, task, { only, seed: conditions?.seed, signal, files });
      const run = await (conditions?.contention ? underContention(sandbox, task.limits.command, test) : test());
      const death = isRed(run) && (await services.death());
      return death ? { ...run, serviceDeath: this.excerpt(death, 2000) } : run;
    } finally {
      await services.stop();
    }
  }

  #unstarted(reason: string): SuiteRun {
    const output = this.transcript.redactor.redact(reason);
    return { tests: undefined, exitCode: 1, timedOut: false, focused: false, output, ms: 0 };
  }

  #record({ phase, conditions }: RunOptions, run: SuiteRun): void {
    const { focused, exitCode, timedOut, serviceDeath } = run;
    const [counts, ms] = [countsOf(run), Math.round(run.ms)];
    const output = phase === 'rerun' || (conditions && !isRed(run)) ? '' : this.excerpt(run.output);
    const noneFinished = (failing(run).length > 0 && !withoutStandIns(run).tests) || undefined;
    const outcome = { counts, noneFinished, exitCode, timedOut, output, ms };
    this.transcript.record({ type: 'tests', phase, focused, conditions, ...outcome });
    if (serviceDeath && (phase === 'baseline' || phase === 'verify')) {
      const text = `${phase === 'verify' ? 'With the patch' : 'Before any change'}: ${serviceDeath}`;
      this.transcript.record({ type: 'note', text });
    }
  }
}
