import path from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import { quote } from '../../sandbox/quote.ts';
import { messageOf, UsageError } from '../../task/errors.ts';
import { type CiCall, callsAt, callsBefore } from '../ci.ts';
import { foldersAbove } from '../paths.ts';
import { type Project, type Step, type Suite } from '../project.ts';
import { pin, type Toolchain } from '../toolchain.ts';

const patterns = z.array(z.string());
const packageList = z.object({ packages: patterns }).transform(({ packages }) => packages);
const manifestSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  workspaces: z.union([patterns, packageList]).catch([]),
  packageManager: z.string().catch(''),
  dependencies: z.unknown().optional(),
  devDependencies: z.unknown().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

const RUNS_THE_MEMBERS = /(^|\s)(--workspaces?|-ws?|workspaces?|-r|--recursive|--filter|turbo|lerna|nx)([\s=]|$)/;
const PACKAGES: Record<string, string> = { tsc: 'typescript', biome: '@biomejs/biome' };
const STARTERS: Record<string, string> = { npm: 'npx ', pnpm: 'pnpm exec ', yarn: 'yarn ' };
/** The name of the script that a call runs. Calls come without `pnpm` and `yarn`. */
const SCRIPT = /^(?:npm )?(?:(?:-r|--recursive|run(?:-script)?) )*([\w:-]+)/;

const NODE: Toolchain = {
  input: 'node-version',
  files: ['.nvmrc', '.node-version'],
  command: ['node', '--version'],
  version: /\d+/,
  otherwise: '26',
};

/** One suite for each package with a test script, and for each root, which may have checks. A workspace's members are installed from its root. */
export function detect(project: Project): Suite[] {
  const packages = new Map(project.foldersWith('package.json').map((dir) => [dir, readPackage(project, dir)]));
  const rootOf = (folder: string): string =>
    foldersAbove(folder).find((above) => packages.get(above)?.hasMember(path.relative(above, folder))) ?? folder;
  const all = [...packages].map(([workdir, { manifest }]) => {
    const root = rootOf(workdir);
    const calls = [workdir, root].flatMap((folder) => callsAt(project.ci, folder, SCRIPT));
    const names = ['test', ...calls.map(scriptOf).filter((name) => name.startsWith('test')), 'test:unit'];
    const name = names.find((each) => manifest.scripts[each]) ?? 'test';
    const inCi = calls.find((call) => scriptOf(call) === name);
    // CI may test by another script, such as `test:ci`, and what it builds for that is needed all the same.
    const build = callsBefore(inCi ?? calls.find((call) => scriptOf(call).startsWith('test'))).find(
      (call) => scriptOf(call) === 'build',
    );
    return { workdir, root, name, inCi, build, script: manifest.scripts[name] ?? '' };
  });
  const tested = all.filter(({ script }) => script.trim() && !script.includes('no test specified'));
  const hasTestedMembers = (folder: string): boolean =>
    tested.some(({ workdir, root }) => root === folder && workdir !== folder);

  const own = tested.filter(({ workdir, script }) => !(RUNS_THE_MEMBERS.test(script) && hasTestedMembers(workdir)));

  return all
    .filter((each) => own.includes(each) || each.workdir === each.root)
    .map((each) => {
      const { workdir, root, name, inCi, build, script } = each;
      const { manifest } = packages.get(root)!;
      const { tool, install, steps } = packageManager(project, root, manifest);
      const needsNothing =
        workdir === root && !manifest.dependencies && !manifest.devDependencies && !manifest.workspaces.length;
      const inRoot = (command: string): string =>
        workdir === root ? command : `cd ${quote(path.relative(workdir, root))} && ${command}`;
      // If CI or the root's `pretest` builds first, the tests may import the build, so it is redone for each patch.
      const isOwnBuild = build && path.relative(build.folder, workdir) === '';
      const builds = build && packages.get(isOwnBuild ? workdir : root)!.manifest.scripts.build;
      const before = builds ? 'build' : workdir !== root && manifest.scripts.pretest && 'pretest';
      const step = `${tool} run ${before}`;
      const first = !before ? '' : builds && isOwnBuild ? `${step} && ` : `(${inRoot(step)}) && `;
      return {
        kind: 'node',
        workdir,
        setup: needsNothing ? [] : [inRoot(install)],
        test: own.includes(each) ? `${first}${tool} ${name === 'test' ? name : `run ${name}`}` : '',
        inCi,
        scripts: Object.entries(packages.get(workdir)!.manifest.scripts).map(([name, text]) => {
          return { name, text, run: `${tool} run ${name}` };
        }),
        provide(program) {
          const declared = [workdir, root].map((folder) => project.read(folder, 'package.json')).join();
          return declared.includes(`"${PACKAGES[program] ?? program}"`) ? { prefix: STARTERS[tool]! } : undefined;
        },
        // Without CI, it watches for changes for ever.
        env: script.includes('react-scripts') ? { CI: 'true' } : undefined,
        steps: [
          { uses: 'actions/setup-node@v7', with: { ...pin(project, root, NODE), 'package-manager-cache': false } },
          ...steps,
        ],
      };
    });
}

function readPackage(project: Project, folder: string): { manifest: Manifest; hasMember(member: string): boolean } {
  const parse = (name: string, parser: (text: string) => unknown): unknown => {
    try {
      return parser(project.read(folder, name) || '{}');
    } catch (error) {
      throw new UsageError(`${path.join(folder, name)} cannot be read: ${messageOf(error)}`);
    }
  };
  const manifest = parse('package.json', (text) => manifestSchema.parse(JSON.parse(text))) as Manifest;
  const listed = packageList.safeParse(parse('pnpm-workspace.yaml', parseYaml)).data ?? manifest.workspaces;
  const globs = listed.filter(Boolean).map((pattern) => pattern.replace(/\/+$/, ''));
  const ignore = globs.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const isMember = picomatch(
    globs.filter((pattern) => pattern && !pattern.startsWith('!')),
    { ignore },
  );
  return { manifest, hasMember: (member) => isMember(member) };
}

function packageManager(
  project: Project,
  root: string,
  manifest: Manifest,
): { tool: string; install: string; steps: Step[] } {
  const [, declared, version] = /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+)/.exec(manifest.packageManager) ?? [];
  const has = (name: string): boolean => project.has(root, name);
  const tool =
    declared ?? (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm');
  const installGlobally = (name: string): Step[] => [{ run: `npm install --global --force ${name}` }];

  if (tool === 'pnpm') {
    const install = `pnpm install --${has('pnpm-lock.yaml') ? 'frozen' : 'no'}-lockfile`;
    return { tool, install, steps: installGlobally(version ? `pnpm@${version}` : 'pnpm') };
  }
  if (tool === 'yarn') {
    const modern = version ? !version.startsWith('1.') : has('.yarnrc.yml');
    const flag = modern ? '--immutable' : '--frozen-lockfile';
    return {
      tool,
      install: has('yarn.lock') ? `yarn install ${flag}` : 'yarn install',
      steps: installGlobally(modern ? 'corepack' : 'yarn'),
    };
  }
  const locked = has('package-lock.json') || has('npm-shrinkwrap.json');
  return { tool, install: locked ? 'npm ci' : 'npm install --no-package-lock', steps: [] };
}

const scriptOf = ({ text }: CiCall): string => SCRIPT.exec(text)?.[1] ?? '';
