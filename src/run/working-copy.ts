import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { Workspace } from '../agent/calls.ts';
import { stemOf } from '../ecosystems/paths.ts';
import { MovableSandbox } from '../sandbox/movable.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { startServices } from '../suite/services.ts';
import { programsIn } from '../suite/test-scripts.ts';
import { isSealed } from '../task/task.ts';
import type { Effect } from '../tools/tool.ts';
import { readChange } from '../verify/changes.ts';
import type { Tester } from '../verify/tester.ts';
import {
  type Change,
  differs,
  hashOf,
  MAX_PATCH_BYTES,
  MAX_PATCH_FILES,
  textOf,
  tooLarge,
} from '../workspace/change.ts';

/** The copy that the model works in. It knows which changes are the model's, and which are by-products. */
export class WorkingCopy implements Workspace {
  readonly sandbox: MovableSandbox;
  #changes: Change[] = [];
  #state = '';
  #ranCommands = false;
  readonly #edited = new Set<string>();
  readonly #authored = new Map<string, Change>();
  readonly #regenerated = new Map<string, Change>();
  /** The names of the programs that the model's commands ran. */
  readonly #programs = new Set<string>();
  #stamps = new Map<string, string>();
  #services: { state: string; stop(): Promise<void> } | undefined;

  constructor(
    private readonly tester: Tester,
    sandbox: Sandbox,
  ) {
    this.sandbox = new MovableSandbox(sandbox);
  }

  get changes(): readonly Change[] {
    return this.#changes;
  }

  /** Files of the project that a command rewrote, and that the tests write too. They may or may not belong to a fix. */
  get regenerated(): Change[] {
    return [...this.#regenerated.values()].filter((change) => differs(change) && !this.#authored.has(change.path));
  }

  /** New files that the model ran as programs, and that no other change names: most likely tools of its own. */
  get scripts(): Change[] {
    const isNamed = (script: Change): boolean => {
      const name = stemOf(script.path);
      const count = (state: Change['after']): number => textOf(state).split(name).length;
      return this.#changes.some((other) => other !== script && count(other.after) > count(other.before));
    };
    return this.#changes.filter(
      (change) => !change.before && this.#programs.has(basename(change.path)) && !isNamed(change),
    );
  }

  get changed(): string[] {
    return this.#changes.map((change) => change.path);
  }

  get state(): string {
    return this.#state;
  }

  get ranCommands(): boolean {
    return this.#ranCommands;
  }

  async before(effect: Effect): Promise<void> {
    if (effect.kind === 'edit' || effect.kind === 'delete') for (const file of effect.paths) this.#edited.add(file);
    if (effect.kind !== 'shell') return;
    for (const program of programsIn(effect.command)) this.#programs.add(basename(program));
    await this.prepareForCommands();
  }

  /** Starts the task's services, afresh if the files have changed, so that they never serve stale code. */
  async prepareForCommands(): Promise<void> {
    const { task, signal } = this.tester;
    this.#ranCommands = true;
    if (!isSealed(task)) await this.tester.stopRerunning();
    if (task.services.length === 0) return;
    await this.refresh();
    if (this.#services?.state === this.#state) return;
    await this.stopServices();
    const services = await startServices(this.sandbox, task, signal);
    this.#services = { state: this.#state, stop: () => services.stop() };
  }

  async stopServices(): Promise<void> {
    await this.#services?.stop();
    this.#services = undefined;
  }

  /** What was written since the last look was not written by the model. */
  async disownChanges(): Promise<void> {
    for (const file of await this.#newlyTouched()) this.tester.byProducts.add(file, 'unpatched');
  }

  /** Takes in what the model has changed. Resolves with the edited files that no patch can hold, as git ignores them. */
  async refresh(): Promise<string[]> {
    const { tree, byProducts } = this.tester;
    const touched = await this.#newlyTouched();
    if (touched.length === 0) return [];

    const isMeant = (file: string): boolean => this.#edited.has(file) || this.#authored.has(file);
    const existing = new Set(tree.files);
    const candidates = touched.filter((file) => isMeant(file) || existing.has(file) || !byProducts.resembles(file));
    const ignored = await tree.ignored(candidates.filter((file) => !existing.has(file)));

    const files = candidates.filter((file) => !ignored.has(file));
    if (files.length > MAX_PATCH_FILES) throw tooLarge("The model's change");
    await pLimit(4).map(files, async (file) => {
      const changes = !isMeant(file) && byProducts.has(file) ? this.#regenerated : this.#authored;
      changes.set(file, await readChange(this.sandbox, tree, file));
      const bytes = [...changes.values()].reduce((sum, { after }) => sum + (after?.content.length ?? 0), 0);
      if (bytes > MAX_PATCH_BYTES) throw tooLarge("The model's change");
    });
    this.#changes = [...this.#authored.values()].filter(differs).sort((a, b) => (a.path < b.path ? -1 : 1));
    this.#state = hashOf(this.#changes);
    return [...ignored].filter(isMeant);
  }

  async #newlyTouched(): Promise<string[]> {
    const [earlier, now] = [this.#stamps, await this.sandbox.touched()];
    this.#stamps = now;
    return [...new Set([...now.keys(), ...earlier.keys()])].filter((file) => earlier.get(file) !== now.get(file));
  }
}
