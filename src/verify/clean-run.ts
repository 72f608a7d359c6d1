import type { Sandbox } from '../sandbox/sandbox.ts';
import type { SuiteRun } from '../suite/suite-run.ts';
import { type Change, differs } from '../workspace/change.ts';
import type { TestBench } from './test-bench.ts';

/** The whole suite on a clean copy with some changes. It starts at once, and is on the record only if it is used. */
export class CleanRun {
  readonly #closing = new AbortController();
  readonly #sandbox: Promise<Sandbox>;
  readonly #run: Promise<SuiteRun>;

  constructor(
    private readonly bench: TestBench,
    private readonly changes: readonly Change[],
  ) {
    const signal = AbortSignal.any([bench.signal, this.#closing.signal]);
    this.#sandbox = bench.cleanCopy(changes);
    this.#run = this.#sandbox.then((sandbox) => bench.runTests(sandbox, 'verify', { signal }));
    this.#run.catch(() => undefined);
  }

  isOf(changes: readonly Change[]): boolean {
    const own = new Map(this.changes.map((change) => [change.path, change.after]));
    const isOwn = ({ path, after }: Change): boolean =>
      own.has(path) && !differs({ path, before: own.get(path), after });
    return own.size === changes.length && changes.every(isOwn);
  }

  async use<Value>(examine: (run: SuiteRun, sandbox: Sandbox) => Promise<Value>): Promise<Value> {
    try {
      const asked = performance.now();
      const run = await this.#run;
      this.bench.record('verify', run, performance.now() - asked);
      return await examine(run, await this.#sandbox);
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#sandbox.then(
      (sandbox) => this.bench.discard(sandbox),
      () => undefined,
    );
  }
}
