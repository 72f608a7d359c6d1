import type { Environment, Task } from '../task/task.ts';
import { removeFolder } from '../workspace/temp-folder.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Backend, Box } from './backend.ts';
import { commitWork } from './commit-work.ts';
import { withheldVariables } from './environment.ts';
import { refuseOriginalPaths } from './none.ts';
import { forwardPorts } from './ports.ts';
import type { Layer, Sandbox, Sandboxes } from './sandbox.ts';
import { forwardsPorts, type Site } from './site.ts';
import { supervisedSandbox } from './supervised-sandbox.ts';
import { deferred } from './waiting.ts';

/** As the C libraries, Node, Go and Rust spell it. */
export const CROSS_DEVICE = /\bEXDEV\b|cross-device link/i;

/** One task's sandboxes. Nothing is started or written until the first one opens. */
export function createSandboxes(task: Task, tree: Tree, env: Environment, site: Site): Sandboxes {
  const discards: (() => Promise<void>)[] = [];
  const layers: string[] = [];
  const boxes = new WeakMap<Sandbox, Box>();
  const starting = new Set<Promise<unknown>>();
  const ended = deferred<never>();
  let disposed: Promise<void> | undefined;
  /** Its sandboxes start with what `setup` left. */
  let afterSetup: Backend | undefined;
  let isLight = false;
  let isJoined = false;
  let takeOver: Box['takeOver'];
  /** Another task of the site may take a folder over first, and this one must try again all the same. */
  const takenOver = new Set<string>();
  /** The sandbox that `open` gives next, started ahead where an unused one costs next to nothing. */
  let spare: Promise<Sandbox> | undefined;

  async function start(
    forSetup: boolean,
    network: boolean,
    base = afterSetup,
  ): Promise<{ sandbox: Sandbox; box: Box }> {
    if (disposed) throw new Error('The task has ended.');
    if (task.sandbox === 'none') refuseOriginalPaths(task);
    const { backend, folder } = await site.place();
    const box = await (base ?? backend)({ folder, forSetup, network, isJoined });
    isLight = box.isLight === true && !forwardsPorts(task);
    takeOver = box.takeOver;
    let discarded: Promise<void> | undefined;
    // What `setup` wrote is the base of the later copies, and goes with the site.
    const discard = (): Promise<void> =>
      (discarded ??= box.close().then(() => (forSetup ? undefined : removeFolder(folder))));
    discards.push(discard);
    // Unmounting is slow. Only `setup` waits for it, since later overlays cannot use its files before.
    const close = forSetup ? discard : () => (void discard(), box.supervisor.stop());
    const sandbox = supervisedSandbox(box, task.workdir, close);
    boxes.set(sandbox, box);
    if (forwardsPorts(task) && !forSetup) {
      await forwardPorts(sandbox, task.ports, task.sandbox === 'bubblewrap' ? process.execPath : 'node');
    }
    return { sandbox, box };
  }

  function tracked<T>(promise: Promise<T>): Promise<T> {
    starting.add(promise);
    return promise.finally(() => starting.delete(promise));
  }

  const openNew = async (base?: Backend): Promise<Sandbox> => (await tracked(start(false, task.network, base))).sandbox;

  async function keep(run: (sandbox: Sandbox) => Promise<void>, network: boolean, base?: Backend): Promise<Backend> {
    const { sandbox, box } = await tracked(start(true, network, base));
    try {
      await run(sandbox);
      return await box.keep();
    } finally {
      await sandbox.close();
    }
  }

  const layerOf = (base?: Backend, open = () => openNew(base)): Layer => ({
    open,
    async openToEdit() {
      const sandbox = await open();
      await commitWork(sandbox, tree);
      return sandbox;
    },
    extend: async (run, { network }) => layerOf(await keep(run, network, base)),
  });

  async function keepFrom(sandbox: Sandbox, paths: readonly string[]): Promise<Layer | undefined> {
    const { supervisor, keepOnly } = boxes.get(sandbox)!;
    if (!keepOnly) return undefined;
    await supervisor.stop();
    const { folder } = await site.place();
    layers.push(folder);
    return layerOf(await keepOnly(paths, folder));
  }

  async function open(): Promise<Sandbox> {
    const opening = (!disposed && spare) || openNew();
    spare = undefined;
    const sandbox = await opening;
    // If the spare fails to start, the caller that gets it is told.
    if (isLight) (spare ??= openNew()).catch(() => {});
    return sandbox;
  }

  function setJoined(wanted: boolean): boolean {
    if (wanted === isJoined || task.sandbox !== 'bubblewrap') return false;
    [isJoined, spare] = [wanted, undefined];
    return true;
  }

  async function adaptTo(output: string): Promise<boolean> {
    if (CROSS_DEVICE.test(output) && setJoined(true)) return true;
    const folders = (await takeOver?.(output)) ?? [];
    if (folders.every((folder) => takenOver.has(folder))) return false;
    for (const folder of folders) takenOver.add(folder);
    spare = undefined;
    return true;
  }

  async function closeAll(): Promise<void> {
    ended.reject(new Error('The task has ended.'));
    await Promise.allSettled(starting);
    await Promise.all(discards.map((discard) => discard()));
    await Promise.all(layers.map(removeFolder));
  }
  const dispose = (): Promise<void> => (disposed ??= closeAll());
  site.admit(dispose);

  return {
    facts: factsOf(task),
    hostPath: env.PATH ?? '',
    withheld: { variables: withheldVariables({ task, env, hosting: site.hosting }), files: [...tree.credentials] },
    async setUp<Value>(run: (sandbox: Sandbox) => Promise<Value>) {
      const shared = site.once(async () => {
        let value: Value;
        const backend = await keep(async (sandbox) => void (value = await run(sandbox)), true);
        return { backend, value: value! };
      });
      // The setup may be another task's, and outlast this one's time limit.
      const done = await Promise.race([shared, ended.promise]);
      // A spare from before lacks what `run` wrote.
      [afterSetup, spare] = [done.backend, undefined];
      return done.value;
    },
    join: setJoined,
    adaptTo,
    ...layerOf(undefined, open),
    keepFrom: (...args) => tracked(keepFrom(...args)),
    dispose,
  };
}

function factsOf({ sandbox, network, ports }: Task): string {
  if (sandbox === 'none') {
    return "There is no sandbox. Commands run in a private copy of the project, but can reach the user's files, processes and network.";
  }
  const forwarded = ports.length > 0 ? `, but for the host's loopback ports ${ports.join(', ')}` : '';
  const reach = network ? "They share the host's network." : `There is no network${forwarded}.`;
  return `Commands run in a sandbox, on a throwaway copy of the project. They cannot see the user's other files, credentials or processes. ${reach}`;
}
