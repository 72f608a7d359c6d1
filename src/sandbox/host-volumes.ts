import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../task/task.ts';
import { isWithin, realPath } from '../workspace/paths.ts';
import type { Volume } from '../workspace/volumes.ts';
import { statsOf } from '../workspace/walk.ts';
import type { Plan } from './backend.ts';
import { CERTIFICATES } from './environment.ts';
import { certificatesIn, homeSettings } from './settings.ts';
import { isSystemPath } from './system-mounts.ts';
import { findToolchains } from './toolchains.ts';

/** Downloaded packages, without which a build fails offline. */
const PACKAGES = [
  ...['.m2/repository', '.m2/wrapper', '.gradle/caches', '.gradle/wrapper', '.gradle/jdks', '.ivy2/cache'],
  ...['.cache/node/corepack', '.cache/deno', '.cache/coursier', '.yarn/berry/cache', '.nuget/packages'],
  ...['.local/share/pnpm', '.local/share/gem', '.gem/ruby'],
];
/** Caches that only save time, and that their tools must be able to write. */
const SAVES_TIME = ['.npm/_cacache', '.cache/pip', '.cache/yarn', '.cache/pnpm', '.bun/install/cache'];

const OF_THE_JVM = /^\.(m2|gradle|ivy2)\//;

const TEMPORARY = ['/tmp', '/var/tmp'];

/** HOME where the host's own will not do. */
export const SPARE_HOME = '/home/agent-run';

export interface HostVolumes {
  /** HOME, as commands see it. */
  home: string;
  /** A private home folder and /tmp, toolchains, package caches and certificates. */
  volumes: Volume[];
  /** Worth showing only where they can be written. */
  optional: Volume[];
}

export function hostHome({ HOME }: Environment): string | undefined {
  return HOME && isAbsolute(HOME) && resolve(HOME) !== '/' && existsSync(HOME) ? resolve(HOME) : undefined;
}

/** The JVM takes its home folder from the user's account, whatever HOME says. */
function accountHome(): string | undefined {
  try {
    return hostHome({ HOME: userInfo().homedir });
  } catch {
    // A container may run as a user that has no account.
    return undefined;
  }
}

/** What a sandbox needs of the host, beside the system folders and the tree. */
export function hostVolumes({ task, tree, env, hosting }: Plan): HostVolumes {
  const real = hostHome(env);
  const mayBeHome = (path: string): boolean => !TEMPORARY.includes(path) && !isWithin(tree.root, realPath(path));
  const home = real && mayBeHome(real) ? real : SPARE_HOME;
  const jvmHomes = [accountHome() ?? home].filter((path) => path !== home && mayBeHome(path) && !isSystemPath(path));
  const inHome = (path: string): string | undefined => real && join(real, path);
  const cargo = env.CARGO_HOME || inHome('.cargo');
  const gopath = env.GOPATH?.split(':')[0] || inHome('go');
  const packages = [
    ...PACKAGES.map(inHome),
    ...jvmHomes.flatMap((folder) => PACKAGES.filter((path) => OF_THE_JVM.test(path)).map((path) => join(folder, path))),
    ...(cargo ? [join(cargo, 'registry'), join(cargo, 'git')] : []),
    ...(env.GRADLE_USER_HOME ? ['caches', 'wrapper'].map((name) => join(env.GRADLE_USER_HOME!, name)) : []),
    ...[env.GOMODCACHE || (gopath && join(gopath, 'pkg/mod')), env.COREPACK_HOME, env.PNPM_HOME, env.DENO_DIR],
  ];
  const savesTime = [
    ...SAVES_TIME.map(inHome),
    ...[env.GOCACHE || inHome('.cache/go-build'), env.UV_CACHE_DIR || inHome('.cache/uv')],
  ];
  const settings = hosting.reduce(
    (files, each) => each.settings?.(files, task, env, home) ?? files,
    homeSettings(real, env),
  );
  const named = Object.keys(env).flatMap((name) => (CERTIFICATES.test(name) ? (env[name]?.split(':') ?? []) : []));
  const certificates = [...named, ...certificatesIn(settings)];

  const taken = new Set([home, ...jvmHomes, ...TEMPORARY]);
  const volumesOf = (kind: Volume['kind'], paths: (string | undefined)[]): Volume[] =>
    paths.flatMap((given) => {
      const path = given && isAbsolute(given) && resolve(given);
      if (!path || taken.has(path) || !existsSync(path) || isWithin(tree.root, path)) return [];
      if (isWithin(path, home)) return [];
      taken.add(path);
      const source = realPath(path);
      return [{ kind: statsOf(source)?.isDirectory() ? kind : 'read-only', path, source }];
    });
  // `pip install` and `npm install -g` write to /usr/local in many images.
  const installsLocally = task.setup.length > 0 && statsOf('/usr/local')?.uid === process.getuid?.();
  const toolchains = findToolchains({ env, task, tree }, real);
  return {
    home,
    volumes: [
      { kind: 'private', path: home, mask: settings },
      ...jvmHomes.map((path): Volume => {
        return {
          kind: 'private',
          path,
          mask: new Map([...homeSettings(path, env)].filter(([file]) => OF_THE_JVM.test(file))),
        };
      }),
      ...TEMPORARY.filter((path) => path !== tree.root).map((path) => ({ kind: 'private', path }) as const),
      ...volumesOf('cache', packages),
      ...volumesOf('toolchain', toolchains),
      ...volumesOf(
        'read-only',
        certificates.filter((path) => !isSystemPath(path) && !toolchains.some((t) => isWithin(t, path))),
      ),
    ],
    optional: [...volumesOf('cache', savesTime), ...volumesOf('toolchain', installsLocally ? ['/usr/local'] : [])],
  };
}
