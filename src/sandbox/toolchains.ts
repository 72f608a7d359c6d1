import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, lineage, realPath } from '../workspace/paths.ts';
import { entriesOf, statsOf } from '../workspace/walk.ts';
import type { Plan } from './backend.ts';
import { isSystemPath } from './system-mounts.ts';

/** Version managers and tool installers, whose commands on PATH are only stubs. */
const IN_HOME = [
  ...['.pyenv', '.rustup', '.nvm', '.volta', '.asdf', '.rbenv', '.rvm', '.sdkman', '.bun/bin', '.deno/bin'],
  ...['mise', 'fnm', 'pipx/venvs', 'uv/python', 'uv/tools', 'virtualenvs'].map((name) => `.local/share/${name}`),
  ...['.local/lib', '.local/pipx/venvs', '.cache/pypoetry/virtualenvs'],
  ...['ms-playwright', 'puppeteer', 'Cypress', 'selenium'].map((name) => `.cache/${name}`),
];
const NAMES_A_TOOLCHAIN =
  /^(GOROOT|(JAVA|M2|MAVEN|GRADLE|RUSTUP|VOLTA|GEM|ANDROID)_HOME|JAVA_HOME_\w+|(PYENV|RBENV|DOTNET)_ROOT|(NVM|SDKMAN|ASDF|ASDF_DATA|MISE_DATA|UV_PYTHON_INSTALL)_DIR|VIRTUAL_ENV|CONDA_PREFIX|PLAYWRIGHT_BROWSERS_PATH)$/;
const SEARCH_PATHS = ['LD_LIBRARY_PATH', 'NODE_PATH', 'PYTHONPATH', 'PIP_FIND_LINKS'];
/** Beside `bin`, one of these shows an installation that its commands cannot do without. */
const INSTALLATION = ['lib', 'libexec', 'pyvenv.cfg', 'conda-meta'];

/** The host's folders and files, outside the system and the tree, that the commands on PATH need. */
export function findToolchains(
  { env, task, tree }: Pick<Plan, 'env' | 'task' | 'tree'>,
  home: string | undefined,
): string[] {
  const found = new Set<string>();
  const isShown = (path: string): boolean =>
    isSystemPath(path) || isWithin(tree.root, path) || [...found].some((folder) => isWithin(folder, path));
  /** Folders that hold much else, and are never shown whole. */
  const isShared = (path: string): boolean =>
    /^\/(tmp|var|var\/tmp|run|opt|srv|mnt|root|home(\/[^/]+)?)?$|^\/(proc|dev|sys)(\/|$)/.test(path) ||
    [tree.root, env.TMPDIR, env.RUNNER_TEMP, home && join(home, '.local')].some(
      (inner) => inner && isWithin(path, inner),
    );
  const isInCheckout = (path: string): boolean =>
    lineage(path).some((folder) => folder !== home && existsSync(join(folder, '.git')));

  function add(path: string): void {
    if (isAbsolute(path) && existsSync(path) && !isShown(path) && !isShared(path) && !isShared(realPath(path))) {
      found.add(path);
      // A folder that is a link is shown under both names, since programs find themselves by the real one.
      if (realPath(path) !== path) add(realPath(path));
    }
  }

  function addCommands(bin: string): void {
    const parent = dirname(bin);
    const has = (name: string): boolean => existsSync(join(parent, name));
    if (basename(parent) === 'node_modules' || has('pyvenv.cfg') || has('conda-meta')) add(parent);
    else if (isInstalledBin(bin) && !isInCheckout(parent)) add(parent);
    if (!existsSync(join(bin, '.git'))) add(bin);
    if (has('pyvenv.cfg')) addBasePython(parent);
  }

  function addBasePython(virtualenv: string): void {
    const config = join(virtualenv, 'pyvenv.cfg');
    const base = statsOf(config)?.isFile() && /^home\s*=\s*(.*\S)/m.exec(readFileSync(config, 'utf8'))?.[1];
    const isPython = base && entriesOf(base).some(({ name }) => /^(python|pypy)[\d.]*$/.test(name));
    if (isPython && !isShown(base) && !existsSync(join(base, '../pyvenv.cfg'))) addCommands(base);
  }

  function addLinkedCommands(bin: string): void {
    for (const { name } of entriesOf(bin).filter((entry) => entry.isSymbolicLink())) {
      const target = resolve(bin, readlinkSync(join(bin, name)));
      if (isShown(target) || !existsSync(target)) continue;
      for (const file of new Set([target, realPath(target)])) {
        const modules = lineage(file).findLast((folder) => basename(folder) === 'node_modules');
        if (modules) add(modules);
        else if (basename(dirname(file)) === 'bin') addCommands(dirname(file));
        if (statsOf(realPath(file))?.isFile()) add(file);
      }
    }
  }

  const listed = (name: string): string[] => (env[name]?.split(':') ?? []).filter(isAbsolute).map((p) => resolve(p));
  for (const name of home ? IN_HOME : []) add(join(home!, name));
  for (const name of Object.keys(env).filter((each) => NAMES_A_TOOLCHAIN.test(each))) listed(name).forEach(add);
  const bins = [...new Set([...listed('PATH'), dirname(process.execPath)])];
  for (const bin of bins.filter((each) => !isSystemPath(each) && !isWithin(tree.root, each))) addCommands(bin);
  for (const bin of bins) {
    // The project controls the links in its tree, so following them could expose any folder of the host.
    if (!isWithin(tree.root, bin) && (!isSystemPath(bin) || bin === '/usr/local/bin')) addLinkedCommands(bin);
  }
  // A task may come from anywhere, so its own variables bring only what is plainly an installation.
  for (const path of Object.values(task.env).flatMap((value) => value.split(':').filter(isAbsolute))) {
    for (const bin of [resolve(path), resolve(path, 'bin')].filter(isInstalledBin))
      if (!isInCheckout(bin)) add(dirname(bin));
  }
  for (const virtualenv of tree.virtualenvs) addBasePython(join(tree.root, virtualenv));
  for (const path of SEARCH_PATHS.flatMap(listed)) if (!isInCheckout(path)) add(path);
  return [...found].filter((path) => !lineage(dirname(path)).some((folder) => found.has(folder)));
}

function isInstalledBin(bin: string): boolean {
  const isBin = /^s?bin$/.test(basename(bin)) && existsSync(bin);
  return isBin && INSTALLATION.some((name) => existsSync(join(dirname(bin), name)));
}
