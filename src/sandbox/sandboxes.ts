import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment, Task } from '../task/task.ts';
import { makeTempFolder, removeFolder } from '../workspace/temp-folder.ts';
import type { Tree } from '../workspace/tree.ts';
import { treeVolumes } from '../workspace/volumes.ts';
import { type Backend, type Box, type Plan, RUNTIME } from './backend.ts';
import { bubblewrapBackend } from './bubblewrap.ts';
import { commitWork } from './commit-work.ts';
import { containerBackend } from './container.ts';
import { withheldVariables } from './environment.ts';
import { noSandboxBackend } from './none.ts';
import { forwardPorts, offerPorts } from './ports.ts';
import type { Layer, Sandbox, Sandboxes } from './sandbox.ts';
import { supervisedSandbox } from './supervised-sandbox.ts';

/** As the C libraries, Node, Go and Rust spell it. */
export const CROSS_DEVICE = /\bEXDEV\b|cross-device link/i;

/** `hide` holds absolute paths. Nothing is started or written until the first sandbox opens. */
export function createSandboxes(task: Task, tree: Tree, env: Environment, hide: string[]): Sandboxes {
  const forwardsPorts = task.ports.length > 0 && !task.network && task.sandbox !== 'none';
  /** What `dispose` must undo, in the order in which it was done. */
  const undo: (() => void | Promise<void>)[] = [];
  const discards: (() => Promise<void>)[] = [];
  const starting = new Set<Promise<unknown>>();
  let prepared: Promise<{ backend: Backend; folder: string }> | undefined;
  const disposal = new AbortController();
  setMaxListeners(Infinity, disposal.signal);
  let disposed: Promise<void> | undefined;
  /** Has what `setup` left. */
  let afterSetup: Backend | undefined;
  let count = 0;
  let isLight = false;
  let isJoined = false;
  let takeOver: Box['takeOver'];
  /** The sandbox that `open` gives next, started ahead where an unused one costs next to nothing. */
  let spare: Promise<Sandbox> | undefined;

  async function prepare(): Promise<{ backend: Backend; folder: string }> {
    const { path: folder, remove } = makeTempFolder(tree.root, env);
    undo.push(remove);
    const volumes = await treeVolumes(tree, folder);
    if (forwardsPorts) {
      undo.push(await offerPorts(task.ports, join(folder, 'ports')));
      volumes.push({ kind: 'read-only', path: `${RUNTIME}/ports`, source: join(folder, 'ports') });
    }
    const onDispose: Plan['onDispose'] = (step) => undo.push(step);
    const plan: Plan = {
      task,
      tree,
      env,
      hide,
      volumes,
      folder,
      signal: disposal.signal,
      isJoined: () => isJoined,
      onDispose,
    };
    return { backend: await backendFor(plan), folder };
  }

  async function start(
    forSetup: boolean,
    network: boolean,
    base = afterSetup,
  ): Promise<{ sandbox: Sandbox; box: Box }> {
    disposal.signal.throwIfAborted();
    const { backend, folder: parent } = await (prepared ??= prepare());
    const folder = join(parent, `sandbox-${count++}`);
    mkdirSync(folder);
    const box = await (base ?? backend)(folder, forSetup, network);
    isLight = box.isLight === true && !forwardsPorts;
    takeOver = box.takeOver;
    let discarded: Promise<void> | undefined;
    // What `setup` wrote is the base of the later copies, and goes with the task's folder.
    const discard = (): Promise<void> =>
      (discarded ??= box.close().then(() => (forSetup ? undefined : removeFolder(folder))));
    discards.push(discard);
    // Unmounting is slow. Only `setup` waits for it, since later overlays cannot use its files before.
    const close = forSetup ? discard : () => (void discard(), box.supervisor.stop());
    const sandbox = supervisedSandbox(box, task.workdir, close);
    if (forwardsPorts && !forSetup) {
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

  const layerOf = (open: Layer['open'], base?: Backend): Layer => ({
    open,
    async openToEdit() {
      const sandbox = await open();
      await commitWork(sandbox, tree);
      return sandbox;
    },
    async extend(run, { network }) {
      const kept = await keep(run, network, base);
      return layerOf(() => openNew(kept), kept);
    },
  });

  async function open(): Promise<Sandbox> {
    disposal.signal.throwIfAborted();
    const opening = spare ?? openNew();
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
    if (!(await takeOver?.(output))) return false;
    spare = undefined;
    return true;
  }

  async function dispose(): Promise<void> {
    disposal.abort(new Error('The task has ended.'));
    await Promise.allSettled(starting);
    await Promise.all(discards.map((discard) => discard()));
    for (const step of undo.reverse()) await step();
  }

  return {
    facts: factsOf(task),
    hostPath: env.PATH ?? '',
    withheld: { variables: withheldVariables(task, env), files: [...tree.credentials] },
    async setUp(run) {
      afterSetup = await keep(run, true);
      // A spare from before lacks what `run` wrote.
      spare = undefined;
    },
    join: setJoined,
    adaptTo,
    ...layerOf(open),
    dispose: () => (disposed ??= dispose()),
  };
}

async function backendFor(plan: Plan): Promise<Backend> {
  const { sandbox } = plan.task;
  if (sandbox === 'bubblewrap') return bubblewrapBackend(plan);
  if (sandbox === 'none') return noSandboxBackend(plan);
  return containerBackend(plan, sandbox.image);
}

function factsOf({ sandbox, network, ports }: Task): string {
  if (sandbox === 'none') {
    return "There is no sandbox. Commands run in a private copy of the project, but can reach the user's files, processes and network.";
  }
  const forwarded = ports.length > 0 ? `, but for the host's loopback ports ${ports.join(', ')}` : '';
  const reach = network ? "They share the host's network." : `There is no network${forwarded}.`;
  return `Commands run in a sandbox, on a throwaway copy of the project. They cannot see the user's other files, credentials or processes. ${reach}`;
}
