import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Task } from '../task/task.ts';
import type { Copier } from '../workspace/copier.ts';
import { isWithin } from '../workspace/paths.ts';
import { type Move, plainCopier } from '../workspace/plain-copier.ts';
import { relocate, relocated } from '../workspace/relocate.ts';
import type { Volume } from '../workspace/volumes.ts';
import { statsOf } from '../workspace/walk.ts';
import type { Backend, Box, BoxOptions, Plan } from './backend.ts';
import { sandboxVariables } from './environment.ts';
import { hostVolumes } from './host-volumes.ts';
import { sharedPipes } from './pipes.ts';
import { startSupervisor } from './supervisor.ts';
import { SYSTEM_PATH } from './system-path.ts';

/** No isolation: a private copy, a private home folder and the allowed variables. The copy is at another path. */
export function noSandboxBackend(plan: Plan): Backend {
  const { tree, hosting, signal } = plan;
  const { home, volumes, optional } = hostVolumes(plan);
  const borrowed = [...volumes, ...optional].filter(({ source }) => source).map(({ path }) => path);
  const copied = [...plan.volumes.map(withoutWorktreeSetting), ...volumes.filter(({ source }) => !source)];

  /** What `setup` installs outside the tree refers to the copy that it ran in, which is one of `roots`. */
  async function start(copier: Copier, roots: string[], { folder, forSetup }: BoxOptions): Promise<Box> {
    const copy = await copier(folder, forSetup);
    const places = new Map(copy.mounts.map((mount) => [mount.path, 'source' in mount ? mount.source : mount.path]));
    const [root, ownHome] = [places.get(tree.root)!, places.get(home)!];
    for (const path of borrowed.filter((each) => isWithin(home, each))) link(path, join(ownHome, relative(home, path)));
    const [pipes, scratch] = [join(folder, 'pipes'), join(folder, 'scratch')];
    for (const each of [pipes, scratch]) mkdirSync(each);

    const moves: Move[] = roots.map((from) => ({ from, to: root }));
    const given = sandboxVariables(plan, {
      network: true,
      own: { HOME: ownHome, TMPDIR: places.get('/tmp') ?? scratch },
    });
    const toolchains = [...borrowed, '/usr', '/usr/local'];
    const env = hosting.reduce((sofar, each) => each.redirect?.(sofar, toolchains, roots) ?? sofar, given);

    const supervisor = await startSupervisor({ command: ['bash'], env: { PATH: SYSTEM_PATH }, pipes, signal });
    return {
      root,
      scratch,
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, relocated(value, moves)])),
      supervisor,
      pipes: sharedPipes(pipes),
      touched: () => copy.touched(root),
      async keep() {
        const kept = await copy.keep(root);
        return (options) => start(kept, [...roots, root], options);
      },
      close: supervisor.close,
    };
  }
  const adjust = (moves: readonly Move[]): Promise<void> => relocate(moves, hosting);
  return (options) => start(plainCopier(copied, { signal, adjust }), [tree.root], options);
}

export function refuseOriginalPaths({ root, test, setup, services, verify }: Task): void {
  const commands = [test, ...setup, ...verify, ...services.flatMap(({ run, ready = '' }) => [run, ready])];
  if (commands.every((command) => relocated(command, [{ from: root, to: '' }]) === command)) return;
  throw new Error(
    `With \`sandbox: none\` the tests run in a copy at another path, but a command of the task names the original, ${root}. Use relative paths, or a sandbox.`,
  );
}

/** A submodule's configuration says where its checkout is, and in a copy that would be wrong. */
function withoutWorktreeSetting(volume: Volume): Volume {
  const mask = new Map(volume.mask);
  for (const [path, content] of mask) {
    if (typeof content === 'string') mask.set(path, content.replace(/^\tworktree\s*=.*\n/im, ''));
  }
  return { ...volume, mask };
}

function link(target: string, path: string): void {
  if (statsOf(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
