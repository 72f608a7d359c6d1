import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import type { Workspace } from '../agent/calls.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { startServices } from '../suite/services.ts';
import type { SuiteRun } from '../suite/suite-run.ts';
import type { Effect } from '../tools/tool.ts';
import { readChange } from '../verify/changes.ts';
import type { TestBench, TestOptions } from '../verify/test-bench.ts';
import { type Change, differs, MAX_PATCH_BYTES, MAX_PATCH_FILES, tooLarge } from '../workspace/change.ts';

/** The copy that the model works in. It knows which changes are the model's, and which are by-products. */
export class WorkingCopy implements Workspace {
  changes: Change[] = [];
  state = '';
  /** Once something has been run here, this copy may differ from a clean one in ways that no patch shows. */
  ranCommands = false;
  /** Edited files that no patch can hold, since git ignores them. */
  ignoredEdits: string[] = [];

  readonly #edited = new Set<string>();
  readonly #authored = new Map<string, Change>();
  #stamps = new Map<string, string>();
  #services: { state: string; stop(): Promise<void> } | undefined;

  constructor(
    private readonly bench: TestBench,
    readonly sandbox: Sandbox,
  ) {}

  get changed(): string[] {
    return this.changes.map((change) => change.path);
  }

  async before(effect: Effect): Promise<void> {
    if (effect.kind === 'edit' || effect.kind === 'delete') for (const file of effect.paths) this.#edited.add(file);
    if (effect.kind !== 'shell') return;
    this.ranCommands = true;
    if (this.bench.task.services.length === 0) return;
    await this.refresh();
    if (this.#services?.state === this.state) return;
    await this.#stopServices();
    const services = await startServices(this.sandbox, this.bench.task, this.bench.signal);
    this.#services = { state: this.state, stop: () => services.stop() };
  }

  async retest(options: TestOptions): Promise<SuiteRun> {
    await this.#stopServices();
    const run = await this.bench.test(this.sandbox, 'retest', options);
    await this.noteByProducts();
    return run;
  }

  /** What was written since the last look was not written by the model. */
  async noteByProducts(): Promise<void> {
    const code = this.#authored.size > 0 ? 'patched' : 'unpatched';
    for (const file of await this.#newlyTouched()) if (!this.#authored.has(file)) this.bench.byProducts.add(file, code);
  }

  /** Takes in what the model has changed. */
  async refresh(): Promise<void> {
    const { tree, byProducts } = this.bench;
    const touched = await this.#newlyTouched();
    if (touched.length === 0) return;

    const isMeant = (file: string): boolean => this.#edited.has(file) || this.#authored.has(file);
    const existing = new Set(await tree.files());
    const isByProduct = (file: string): boolean =>
      existing.has(file) ? byProducts.has(file) : byProducts.resembles(file);
    const candidates = touched.filter((file) => isMeant(file) || !isByProduct(file));
    const ignored = await tree.ignored(candidates.filter((file) => !existing.has(file)));
    this.ignoredEdits.push(...[...ignored].filter(isMeant));

    const files = candidates.filter((file) => !ignored.has(file));
    if (files.length > MAX_PATCH_FILES) throw tooLarge("The model's change");
    await pLimit(4).map(files, async (file) => {
      this.#authored.set(file, await readChange(this.sandbox, tree, file));
      const bytes = [...this.#authored.values()].reduce((sum, { after }) => sum + (after?.content.length ?? 0), 0);
      if (bytes > MAX_PATCH_BYTES) throw tooLarge("The model's change");
    });
    this.changes = [...this.#authored.values()].filter(differs).sort((a, b) => (a.path < b.path ? -1 : 1));
    this.state = hashOf(this.changes);
  }

  async #stopServices(): Promise<void> {
    await this.#services?.stop();
    this.#services = undefined;
  }

  async #newlyTouched(): Promise<string[]> {
    const [earlier, now] = [this.#stamps, await this.sandbox.touched()];
    this.#stamps = now;
    return [...new Set([...now.keys(), ...earlier.keys()])].filter((file) => earlier.get(file) !== now.get(file));
  }
}

function hashOf(changes: readonly Change[]): string {
  if (changes.length === 0) return '';
  const hash = createHash('sha256');
  for (const { path, after } of changes)
    hash.update(`${path}\0${after?.mode}\0${after?.content.length}\0`).update(after?.content ?? '');
  return hash.digest('hex');
}
