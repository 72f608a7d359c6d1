import type { Sandbox } from '../sandbox/sandbox.ts';
import { environmentProblem } from '../suite/diagnose.ts';
import { failing, isRed, type SuiteRun, type TestCase } from '../suite/suite-run.ts';
import type { Outcome } from '../transcript/transcript.ts';
import { compareRuns } from './compare.ts';
import type { TestBench } from './test-bench.ts';

/** With ten failures in a row, a coin-flip test gets this far once in a thousand times. */
const ENOUGH_FAILURES = 10;

/** The unpatched tests: their first run, and what running them again has shown. */
export class Baseline {
  readonly reruns = { failed: 1, passed: 0 };
  readonly #passedUnpatched = new Set<string>();
  #focus: SuiteRun | undefined;

  private constructor(
    private readonly bench: TestBench,
    readonly run: SuiteRun,
  ) {
    this.#focus = run;
  }

  static async take(bench: TestBench, sandbox: Sandbox, meanwhile: () => void): Promise<Baseline> {
    return new Baseline(bench, await bench.test(sandbox, 'baseline', { onStart: meanwhile }));
  }

  /** What to give as `only`, so long as the failing tests also fail by themselves. */
  get focus(): SuiteRun | undefined {
    return this.#focus;
  }

  /** The task's outcome, when there is nothing for a model to repair. */
  async triage(msLeft: number, meanwhile: () => void): Promise<Outcome | undefined> {
    const { task, tree, transcript } = this.bench;
    const problem = await environmentProblem(this.run, task, tree);
    if (problem) return { verdict: 'error', reason: [problem, this.#withheld()].join(' ').trim() };
    if (!isRed(this.run)) return { verdict: 'passed', reason: 'The tests pass as they are.' };

    const hint = this.#withheld(this.run.output);
    if (hint) transcript.record({ type: 'note', text: hint });
    transcript.record({ type: 'phase', text: 'Confirming the failure on a clean copy' });
    // A suite that hangs must leave time for its repair.
    const timeout = this.run.timedOut ? Math.min(task.limits.command, msLeft / 3) : undefined;
    let again = await this.bench.testCleanCopy([], 'confirm', { only: this.#focus, timeout, onStart: meanwhile });
    const { stillFailing } = compareRuns(this.run, again);
    if (again.focused && (!isRed(again) || stillFailing.length < failing(this.run).length)) {
      // A test that fails in the suite and passes alone is not flaky.
      this.#focus = undefined;
      again = await this.bench.testCleanCopy([], 'confirm', { timeout });
    }
    this.#count(again);
    return this.flakiness();
  }

  /** Runs the unpatched tests again, up to `times`, until there is enough evidence or `signal` aborts. */
  async rerun(signal: AbortSignal, times = ENOUGH_FAILURES - this.reruns.failed): Promise<void> {
    for (let done = 0; done < times && !signal.aborted && !this.flakiness(); done++) {
      this.#count(await this.bench.testCleanCopy([], 'rerun', { only: this.#focus, signal }));
    }
  }

  /** A patch gets no credit for such a test. */
  passesUnpatched(test: TestCase): boolean {
    return this.#passedUnpatched.has(test.id);
  }

  flakiness(): Outcome | undefined {
    const { failed, passed } = this.reruns;
    if (passed === 0) return undefined;
    const times = failed === 1 ? 'once' : `${failed} times`;
    return { verdict: 'flaky', reason: `The tests failed ${times}, then passed with no change.` };
  }

  #count(again: SuiteRun): void {
    const { mended, missing, skipped } = compareRuns(this.run, again);
    for (const test of mended) this.#passedUnpatched.add(test.id);
    const passed = !isRed(again) && missing.length + skipped.length === 0;
    this.reruns[passed ? 'passed' : 'failed']++;
  }

  /** Names what the sandbox kept out: all of it, or just what `output` mentions. */
  #withheld(output?: string): string {
    const words = new Set(output?.match(/[\w.-]*\w/g));
    const relevant = (names: string[]): string[] =>
      names.filter((name) => output === undefined || (name.length > 3 && words.has(name.split('/').at(-1) ?? '')));
    const { variables, files } = this.bench.sandboxes.withheld;
    const hints = [
      { names: relevant(variables), kind: 'variables', key: 'passEnv' },
      { names: relevant(files), kind: 'files', key: 'passFiles' },
    ];
    return hints
      .filter(({ names }) => names.length > 0)
      .map(({ names, kind, key }) => `Withheld ${kind}, which \`${key}\` lets in: ${names.join(', ')}.`)
      .join(' ');
  }
}
