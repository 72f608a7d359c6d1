import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../task/errors.ts';
import type { Copier, Mount } from '../workspace/copier.ts';
import { overlayCopier } from '../workspace/overlay-copier.ts';
import { plainCopier } from '../workspace/plain-copier.ts';
import { type Backend, type Box, type BoxOptions, type Plan, RUNTIME } from './backend.ts';
import { bubblewrapCommand, stagedBubblewrapCommand } from './bubblewrap-command.ts';
import { sandboxVariables } from './environment.ts';
import { isForeign, ownCopy, refusing } from './foreign.ts';
import { hostVolumes } from './host-volumes.ts';
import { sandboxProblem } from './install.ts';
import { aside, fill, joinMounts } from './joined.ts';
import { sharedPipes } from './pipes.ts';
import { startSupervisor } from './supervisor.ts';
import { SYSTEM_PATH } from './system-path.ts';
import { systemMounts } from './system-mounts.ts';

/** Ways to make the private copy. They isolate alike, so trying the next one weakens nothing. */
type Method = 'overlay' | 'staged overlay' | 'plain copy';

const MANY_FILES = 1000;
const REFRESH_MS = 250;

export function bubblewrapBackend(plan: Plan): Backend {
  const { task, tree, env, signal } = plan;
  const [uid, gid] = [process.getuid!(), process.getgid!()];
  const { home, volumes, optional } = hostVolumes(plan);
  const system = systemMounts(plan, [...volumes, ...optional]);
  // Without privileges, tar cannot give files to the owners in an archive, which it tries to as root.
  const own = { HOME: home, TMPDIR: '/tmp', ...(uid === 0 && { TAR_OPTIONS: '--no-same-owner' }) };

  const all = [...plan.volumes, ...volumes];
  const joinable = all.filter(({ kind }) => kind === 'tree' || kind === 'private').map(({ path }) => path);

  /** Copies that stand in for the host's folders, by their paths. */
  const taken = new Map<string | undefined, string>();
  async function takeOver(output: string): Promise<string[]> {
    const foreign = refusing([...all, ...optional], output, join(tree.root, task.workdir));
    for (const volume of foreign.filter(({ source }) => !taken.has(source)))
      taken.set(volume.source, await ownCopy(volume, plan.folder, signal));
    return foreign.map(({ path }) => path);
  }
  const withTaken = (mount: Mount): Mount =>
    mount.kind === 'overlay' ? { ...mount, layers: mount.layers.map((layer) => taken.get(layer) ?? layer) } : mount;

  let overlays: Promise<Copier> | undefined;
  let copies: Copier | undefined;
  function copierFor(method: Method): Copier | Promise<Copier> {
    if (method !== 'plain copy') return (overlays ??= overlayCopier([...all, ...optional], plan.folder));
    return (copies ??= plainCopier(all, { signal }));
  }

  async function start(
    method: Method,
    copier: Copier,
    { folder, forSetup, network, isJoined }: BoxOptions,
  ): Promise<Box> {
    const [pipes, staging] = [join(folder, 'pipes'), join(folder, 'staging')];
    mkdirSync(pipes, { recursive: true });
    if (method === 'staged overlay') mkdirSync(staging);
    const copy = await copier(folder, forSetup);
    const usual: Mount[] = [
      ...system,
      ...copy.mounts.map(withTaken),
      { kind: 'empty', path: `${RUNTIME}/scratch` },
      { kind: 'writable', path: `${RUNTIME}/pipes`, source: pipes },
    ];
    const joinedIn = isJoined ? join(folder, 'root') : undefined;
    const mounts = joinedIn ? joinMounts(usual, joinable, joinedIn) : usual;
    const command =
      method === 'staged overlay'
        ? stagedBubblewrapCommand(mounts, network, { staging, uid, gid })
        : bubblewrapCommand(mounts, network);
    const supervisor = await startSupervisor({
      command: [...command, 'bash'],
      env: { PATH: `${env.PATH ?? ''}:${SYSTEM_PATH}` },
      pipes: `${RUNTIME}/pipes`,
      sealAt: `${RUNTIME}/supervisor`,
      signal,
    });
    // Each command starts with a refresh. This is for those that run long, and has nobody to tell of a failure.
    const refresh = (): void =>
      void Promise.resolve()
        .then(copy.refresh)
        .catch(() => {});
    const timer = setInterval(refresh, REFRESH_MS).unref();
    const view = (): string =>
      method === 'plain copy' ? '' : `/proc/${supervisorBelow(supervisor.pid)}/root${joinedIn ? aside(0) : tree.root}`;
    const box: Box = {
      root: tree.root,
      scratch: `${RUNTIME}/scratch`,
      env: sandboxVariables(plan, { network, own }),
      supervisor,
      pipes: sharedPipes(pipes),
      isLight: method !== 'plain copy',
      touched: async () => copy.touched(view()),
      refresh: copy.refresh,
      takeOver: method === 'plain copy' ? undefined : takeOver,
      async keep() {
        const kept = await copy.keep(view());
        return (options) => start(method, kept, options);
      },
      async keepOnly(paths, home) {
        const kept = await copy.keepOnly(paths, home);
        return (options) => start(method, kept, options);
      },
      close: () => (clearInterval(timer), supervisor.close()),
    };
    if (!joinedIn) return box;
    return fill(box, usual, joinable, joinedIn).catch(async (error: unknown) => {
      await box.close();
      throw error;
    });
  }

  let methods = methodsFor(plan);
  return async (options) => {
    let failure: unknown;
    for (const [attempt, method] of methods.entries()) {
      // Before a slow copy, find out whether the fault is in the overlays at all.
      const problem = method === 'plain copy' && !copies && (await sandboxProblem(env));
      if (problem) throw new Error(problem);
      try {
        const box = await start(method, await copierFor(method), {
          ...options,
          folder: join(options.folder, String(attempt)),
        });
        methods = [method];
        return box;
      } catch (error) {
        signal.throwIfAborted();
        failure = error;
      }
    }
    throw new Error(`The sandbox could not start: ${messageOf(failure)}`);
  };
}

/** Best first. */
function methodsFor({ task, tree }: Plan): Method[] {
  if (isForeign(tree.root)) return ['plain copy'];
  // Unmounting bubblewrap's own overlays flushes the disk, which takes seconds after a large snapshot or an install, and
  // makes their removal slow too. Staged ones take a little longer to start, and flush nothing.
  const writesMuch = task.setup.length > 0 || tree.snapshot.tree.copied.size > MANY_FILES;
  return writesMuch ? ['staged overlay', 'overlay', 'plain copy'] : ['overlay', 'staged overlay', 'plain copy'];
}

/** Bubblewrap stays outside, and has one child: the supervisor, or else the inner bubblewrap. */
function supervisorBelow(pid: number): number {
  const child = parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
  return /^NSpid:.*\t1$/m.test(readFileSync(`/proc/${child}/status`, 'utf8')) ? child : supervisorBelow(child);
}
