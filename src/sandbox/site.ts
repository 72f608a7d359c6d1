import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { runnersKeys } from '../model/registry.ts';
import type { Environment, Task } from '../task/task.ts';
import { makeTempFolder } from '../workspace/temp-folder.ts';
import type { Tree } from '../workspace/tree.ts';
import { treeVolumes } from '../workspace/volumes.ts';
import { type Backend, type Plan, RUNTIME } from './backend.ts';
import { bubblewrapBackend } from './bubblewrap.ts';
import { containerBackend } from './container.ts';
import type { Hosting } from './hosting.ts';
import { noSandboxBackend } from './none.ts';
import { offerPorts } from './ports.ts';

export const forwardsPorts = ({ ports, network, sandbox }: Task): boolean =>
  ports.length > 0 && !network && sandbox !== 'none';

/** Equal for tasks that may share a site: they have one `setup`, and their sandboxes are alike. */
export function siteKey(task: Task): string {
  const { name, root, workdir, setup, sandbox, network, ports, env, passEnv, passFiles } = task;
  // The members of a workspace each go to its root to install.
  const steps = setup.map((command) => {
    const [, folder = '.', rest = command] = /^cd ([./]+) && ([^;&|\n]*)$/.exec(command) ?? [];
    return [join(workdir, folder), rest];
  });
  const files = passFiles.map((glob) => join(workdir, glob));
  const settings = [root, steps, sandbox, network, ports, env, passEnv, files, runnersKeys(task)];
  return JSON.stringify(setup.length > 0 ? settings : name);
}

/** What sandboxes start from: a back end, a temporary folder, and what `setup` left. Nothing is made until it is needed. */
export class Site {
  readonly #disposal = new AbortController();
  /** What `dispose` must undo, in the order in which it was done. */
  readonly #undo: (() => void | Promise<void>)[] = [];
  readonly #users: (() => Promise<void>)[] = [];
  #prepared: Promise<{ backend: Backend; folder: string }> | undefined;
  #setup: Promise<unknown> | undefined;
  #count = 0;

  /** `hide` holds absolute paths. */
  constructor(
    private readonly task: Task,
    private readonly tree: Tree,
    private readonly env: Environment,
    private readonly hide: string[],
    readonly hosting: readonly Hosting[],
  ) {
    setMaxListeners(Infinity, this.#disposal.signal);
  }

  /** The back end, and a new folder for it to work in. */
  async place(): Promise<{ backend: Backend; folder: string }> {
    const { backend, folder: parent } = await (this.#prepared ??= this.#prepare());
    const folder = join(parent, `sandbox-${this.#count++}`);
    mkdirSync(folder);
    return { backend, folder };
  }

  /** Does the work unless another task has. A failure may be that task's own, such as its time limit, so it is not shared. */
  once<Value>(setUp: () => Promise<Value>): Promise<Value> {
    return (this.#setup = this.#setup?.catch(setUp) ?? setUp()) as Promise<Value>;
  }

  /** `leave` closes one task's sandboxes, and is awaited before their files go. */
  admit(leave: () => Promise<void>): void {
    this.#users.push(leave);
  }

  /** Also ends a slow copy or the pull of an image. Never rejects. */
  async dispose(): Promise<void> {
    this.#disposal.abort(new Error('The task has ended.'));
    await Promise.all(this.#users.map((leave) => leave()));
    for (const step of this.#undo.splice(0).reverse()) await step();
  }

  async #prepare(): Promise<{ backend: Backend; folder: string }> {
    const { task, tree, env, hide, hosting } = this;
    const onDispose: Plan['onDispose'] = (step) => void this.#undo.push(step);
    const { path: folder, remove } = makeTempFolder(tree.root, env);
    onDispose(remove);
    const volumes = await treeVolumes(tree, folder);
    if (forwardsPorts(task)) {
      this.#undo.push(await offerPorts(task.ports, join(folder, 'ports')));
      volumes.push({ kind: 'read-only', path: `${RUNTIME}/ports`, source: join(folder, 'ports') });
    }
    const plan: Plan = { task, tree, env, hide, hosting, volumes, folder, signal: this.#disposal.signal, onDispose };
    if (task.sandbox === 'bubblewrap') return { backend: bubblewrapBackend(plan), folder };
    const backend = task.sandbox === 'none' ? noSandboxBackend(plan) : await containerBackend(plan, task.sandbox.image);
    return { backend, folder };
  }
}
