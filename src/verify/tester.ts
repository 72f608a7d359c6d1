import { setTimeout as sleep } from 'node:timers/promises';
import { Installer } from '../dependencies/installer.ts';
import { StaleLocks } from '../dependencies/stale-locks.ts';
import { clip } from '../sandbox/capture.ts';
import { runCommand, strictly } from '../sandbox/run-command.ts';
import type { Sandbox, Sandboxes } from '../sandbox/sandbox.ts';
import { BuildProducts } from '../suite/build-products.ts';
import { underContention } from '../suite/contention.ts';
import { CopyFiles } from '../suite/copy-files.ts';
import { withCure } from '../suite/diagnose.ts';
import { gistOf } from '../suite/gist.ts';
import { complaintsOf } from '../suite/nearby.ts';
import { runSuite } from '../suite/run-suite.ts';
import { ServiceError, startServices } from '../suite/services.ts';
import { countsOf, isRed, type Selection, type SuiteRun, type TestCase, withTests } from '../suite/suite-run.ts';
import { messageOf } from '../task/errors.ts';
import type { Task } from '../task/task.ts';
import type { Conditions, EventOf, Finding } from '../transcript/format.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { ByProducts } from '../suite/by-products.ts';
import type { Change } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';
import { writeChanges } from '../workspace/write-changes.ts';
import { diskOf } from './changes.ts';
import { Checks } from './checks.ts';
import type { Phase } from './evidence.ts';
import { finding } from './findings.ts';
import { needsJoinedCopies } from './hindrance.ts';
import { watchForIntruders } from './intruders.ts';

/** A pause this long means that the task is waiting for a model. */
const IDLE_MS = 300;
const NO_TESTS: SuiteRun = { tests: undefined, exitCode: 0, timedOut: false, focused: false, output: '', ms: 0 };

type Command = Pick<EventOf<'command'>, 'command' | 'exitCode' | 'output' | 'ms'>;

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
export class Tester {
  readonly byProducts = new ByProducts();
  readonly checks = new Checks(this);
  readonly installer: Installer;
  readonly products: BuildProducts;
  /** How often the way of making copies has changed. */
  adaptations = 0;
  #staleLocks: StaleLocks | undefined;
  readonly #ending = new AbortController();
  #baseline: Promise<SuiteRun> | undefined;
  #testsStart = false;
  #idle: { stop: AbortController; stopped: Promise<void> } | undefined;

  constructor(
    readonly task: Task,
    readonly tree: Tree,
    readonly sandboxes: Sandboxes,
    readonly transcript: Transcript,
    readonly signal: AbortSignal,
  ) {
    this.installer = new Installer(task, tree, sandboxes, transcript, signal);
    this.products = new BuildProducts(task, tree, sandboxes, signal);
  }

  async setUp(): Promise<void> {
    if (this.task.setup.length === 0) return;
    const { task, tree, transcript } = this;
    let output = '';
    try {
      const done = await this.sandboxes.setUp(async (sandbox) => {
        const locks = new StaleLocks(this.installer, tree, task.workdir);
        for (const command of task.setup) {
          transcript.record({ type: 'phase', text: `Setting up: ${command}` });
          for (let failed; (failed = await this.#command(sandbox, 'setup', command));) {
            if (await locks.relock(sandbox, command, failed.output)) continue;
            output = failed.output;
            throw new Error(`Setup failed: ${failed.problem}`);
          }
        }
        await locks.restore(sandbox);
        return { by: task.name, locks };
      });
      this.#staleLocks = done.locks;
      if (done.by !== task.name) transcript.record({ type: 'phase', text: `Starting from the setup of ${done.by}` });
    } catch (error) {
      if (!output) throw error;
      if (!(await this.adaptTo(output)))
        throw new Error(await withCure(messageOf(error), output, this), { cause: error });
      await this.setUp();
    }
  }

  /** Whether a command failed through the way in which copies are made. Later ones are made otherwise, so it is worth another try. */
  async adaptTo(output: string): Promise<boolean> {
    return (await this.sandboxes.adaptTo(output)) && this.#adapted();
  }

  #adapted(): true {
    this.transcript.record({ type: 'phase', text: 'Trying again on a slower, full copy' });
    this.adaptations++;
    this.checks.forget();
    return true;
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

  /** Runs the task's `verify` commands in a copy in which the tests have run, up to the first that fails. */
  async verify(sandbox: Sandbox): Promise<Finding[]> {
    const findings: Finding[] = [];
    const services = await startServices(sandbox, this.task, this.signal);
    try {
      for (const command of this.task.verify) {
        const { problem, output } = (await this.#command(sandbox, 'verify', command)) ?? {};
        if (output) await this.adaptTo(output);
        findings.push(finding('Verify command', problem ? [problem] : [], `\`${command}\` passes`));
        if (problem) break;
      }
      return findings;
    } finally {
      await services.stop();
    }
  }

  /** Works in a fresh copy that has the changes. Whatever else is written there is a by-product. */
  async inCopy<Value>(
    changes: readonly Change[],
    work: (sandbox: Sandbox) => Promise<Value>,
    hasBuilt?: (value: Value) => boolean,
  ): Promise<Value> {
    const installed = await this.installer.layerFor(changes);
    const sandbox = await (installed === this.sandboxes ? this.products.layer : installed).open();
    try {
      await writeChanges(diskOf(sandbox), changes);
      await this.products.outdate(sandbox, changes);
      const value = await work(sandbox);
      const [patched, touched] = [new Set(changes.map((change) => change.path)), await sandbox.touched()];
      for (const file of touched.keys()) {
        if (!patched.has(file)) this.byProducts.add(file, changes.length > 0 ? 'patched' : 'unpatched');
      }
      if (changes.length === 0 && hasBuilt?.(value)) await this.products.keep(sandbox, touched);
      return value;
    } finally {
      await sandbox.close();
    }
  }

  recordCommand(purpose: EventOf<'command'>['purpose'], { command, exitCode, output, ms }: Command): void {
    this.transcript.record({ type: 'command', purpose, command, exitCode, output: this.#excerpt(output), ms });
  }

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
    const work = async (sandbox: Sandbox): Promise<SuiteRun | undefined> => {
      const isDisturbed = watchForIntruders(this.tree);
      const tested = this.task.test ? await this.#test(sandbox, changes, options) : NO_TESTS;
      if (isDisturbed(tested) || (await this.#wasHindered(tested, changes, options))) return undefined;
      const run = { ...withTests(tested, locks), checks };
      if (this.task.test) this.#record(options, run);
      // The `verify` commands run here, and may be hindered too.
      const { adaptations } = this;
      await options.inspect?.(sandbox, run);
      return adaptations === this.adaptations ? run : undefined;
    };
    const undisturbed = await this.inCopy(
      changes,
      work,
      (run) => options.phase === 'baseline' && run?.timedOut === false,
    );
    return undisturbed ?? this.#run(changes, options);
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
    return options.phase === 'baseline' && (await needsJoinedCopies(run, this, again)) && this.#adapted();
  }

  async #test(sandbox: Sandbox, changes: readonly Change[], options: RunOptions): Promise<SuiteRun> {
    const { phase, only, conditions, signal = this.signal, timeout } = options;
    const task = timeout ? { ...this.task, limits: { ...this.task.limits, command: timeout } } : this.task;
    const services = await startServices(sandbox, this.task, signal).catch((error: unknown) => {
      if (!(error instanceof ServiceError)) throw error;
      if (phase !== 'retest' && phase !== 'verify') throw new Error(this.#excerpt(error.message, 2000));
      return error;
    });
    // An edit can break a service, and that is for the model to mend.
    if (services instanceof ServiceError) return this.#unstarted(services.message);
    try {
      const files = new CopyFiles(this.tree, task.workdir, sandbox.root, changes);
      const test = (): Promise<SuiteRun> => runSuite(sandbox, task, { only, seed: conditions?.seed, signal, files });
      const run = await (conditions?.contention ? underContention(sandbox, task.limits.command, test) : test());
      const death = isRed(run) && (await services.death());
      return death ? { ...run, serviceDeath: this.#excerpt(death, 2000) } : run;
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
    const output = phase === 'rerun' || (conditions && !isRed(run)) ? '' : this.#excerpt(run.output);
    this.transcript.record({ type: 'tests', phase, focused, conditions, counts, exitCode, timedOut, output, ms });
    if (serviceDeath && (phase === 'baseline' || phase === 'verify')) {
      const text = `${phase === 'verify' ? 'With the patch' : 'Before any change'}: ${serviceDeath}`;
      this.transcript.record({ type: 'note', text });
    }
  }

  /** Resolves with what went wrong, or with undefined. */
  async #command(
    sandbox: Sandbox,
    purpose: 'setup' | 'verify',
    command: string,
  ): Promise<{ problem: string; output: string } | undefined> {
    const options = { signal: this.signal, timeout: this.task.limits.command };
    const { code, timedOut, ms, ...printed } = await runCommand(sandbox, strictly(command), options);
    const output = this.#excerpt(printed.output);
    this.recordCommand(purpose, { command, exitCode: code, output, ms });
    if (timedOut) return { problem: `\`${command}\` ran past limits.command`, output };
    const gist = gistOf(output);
    return code === 0 ? undefined : { problem: `\`${command}\` exited with ${code}${gist && `: ${gist}`}`, output };
  }

  /** For whatever goes on to cut the run's text short, which could split a secret. */
  redacted(run: SuiteRun): SuiteRun {
    const { redact } = this.transcript.redactor;
    const clean = <Test extends TestCase>(test: Test): Test =>
      test.message ? { ...test, path: test.path.map((part) => redact(part)), message: redact(test.message) } : test;
    const checks = run.checks?.map((check) => {
      return { ...check, diagnostics: check.diagnostics.map(clean), output: redact(check.output) };
    });
    const [tests, diagnostics] = [run.tests?.map(clean), run.diagnostics?.map(clean)];
    const flakes = run.flakes?.map((flake) => ({ ...flake, passingOutput: redact(flake.passingOutput ?? '') }));
    return { ...run, tests, diagnostics, checks, flakes, output: redact(run.output) };
  }

  #excerpt(output: string, maxChars?: number): string {
    return clip(this.transcript.redactor.redact(output), maxChars);
  }
}
