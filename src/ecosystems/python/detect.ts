import path from 'node:path';
import { quote } from '../../sandbox/quote.ts';
import { callsBefore, callsIn, NOT_PORTABLE } from '../ci.ts';
import { entriesOf, valueAt } from '../manifests.ts';
import { foldersAbove } from '../paths.ts';
import { owners, type Project, type Suite } from '../project.ts';
import { localVersion, pin, type Toolchain } from '../toolchain.ts';
import { findTests } from './find-tests.ts';
import { iniLines, tomlOf, toxSettings } from './tox-settings.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'requirements.txt', 'Pipfile'];
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_tests?|tests|run_?tests)\.py$/;
const REQUIREMENTS =
  /^(requirements([-_/](dev|tests?|testing))?|(dev|tests?)[-_]requirements|tests?\/requirements)\.txt$/;
/** The extras and groups that commonly list what tests and checks need. */
const FOR_TESTS = /^(tests?|testing|dev|lint|typing)$/;
const PIP = '.venv/bin/python -m pip install';

const PYTHON: Toolchain = {
  input: 'python-version',
  files: ['.python-version'],
  command: ['python3', '--version'],
  version: /\d+\.\d+/,
  otherwise: '3.15',
};

interface Installation {
  setup: string[];
  /** Starts a program of the environment. */
  prefix: string;
  tool?: string;
}

/** What the tests need besides the project's own dependencies. */
interface Needs {
  extras: string[];
  groups: string[];
  /** As pip's arguments. */
  packages: string[];
  /** CI's commands before its tests. */
  ci: string[];
  hasPytest: boolean;
}

/** One suite for each project that has test files of its own. */
export function detect(project: Project): Suite[] {
  const folders = project.foldersWith(...MANIFESTS).filter((folder) => !/(^|\/)tests?$/.test(folder));
  // With no manifest, files that pytest would not collect are the scripts of another language's tests.
  const hasLooseTests = project.files.some((file) => TEST_FILE.test(file) && !/(?<!run)_tests\.py$/.test(file));
  return owners(project, [...new Set([...(hasLooseTests ? ['.'] : []), ...folders])], TEST_FILE).map((workdir) => {
    const [tox, ...others] = toxSettings(project, workdir, localVersion(PYTHON));
    const { args, inCi } = findTests(project, workdir, tox);
    const ci = callsBefore(inCi).flatMap(({ text }) => (NOT_PORTABLE.test(text) ? [] : text));
    const usesTox = !inCi || /\btox\b/.test(inCi.text);
    const { setup, prefix, tool } = installation(project, workdir, {
      extras: usesTox ? tox.extras : [],
      groups: usesTox ? tox.groups : [],
      packages: usesTox ? tox.deps.map(asArgument) : ci.flatMap(installedBy),
      ci,
      hasPytest: args.startsWith('-m pytest'),
    });
    const provide: Suite['provide'] = (program) => {
      // From PyPI, pyright downloads itself when it first runs, and checks have no network.
      if (program === 'pyright') return undefined;
      const inTox = others.find(({ commands }) =>
        callsIn(commands.join('\n')).some((call) => call.split(' ')[0] === program),
      );
      const wanted = [
        ...(inTox?.deps ?? []).filter((name) => name !== program),
        program + hookVersion(project, program),
      ].map(asArgument);
      const suffix = program === 'flake8' ? ` --extend-exclude ${quote(flake8Exclusions(project, workdir))}` : '';
      if (!tool) return { prefix, suffix, setup: command(PIP, ...wanted) };
      const isLocked = [workdir, '.'].some((folder) =>
        project.read(folder, `${tool}.lock`).includes(`name = "${program}"`),
      );
      return isLocked ? { prefix, suffix } : undefined;
    };
    return {
      kind: 'python',
      workdir,
      setup,
      // Tests may start the project's own commands by name.
      test: `${tool ? prefix : 'PATH="$PWD/.venv/bin:$PATH" '}python ${args}`,
      env: { ...(usesTox && tox.env), ...(tool === 'poetry' && { POETRY_VIRTUALENVS_IN_PROJECT: 'true' }) },
      inCi,
      calls: others.flatMap(({ commands }) => callsIn(commands.join('\n'))),
      steps: [
        { uses: 'actions/setup-python@v7', with: pin(project, workdir, PYTHON) },
        ...(tool ? [{ run: `pipx install ${tool}` }] : []),
      ],
      provide,
    };
  });
}

function installation(project: Project, folder: string, needs: Needs): Installation {
  const pyproject = tomlOf(project, folder, 'pyproject.toml');
  const keysAt = (...table: string[]): string[] => entriesOf(valueAt(pyproject, ...table)).map(([name]) => name);
  const wanted = (declared: string[], named: string[]): string[] => [
    ...new Set([...declared.filter((name) => FOR_TESTS.test(name)), ...named]),
  ];
  const inSetuptools = [
    /^\[options\.extras_require\][^]*?(?=^\[|$(?![^]))/m.exec(project.read(folder, 'setup.cfg'))?.[0].match(/^\w+/gm),
    /extras_require[^]*/i.exec(project.read(folder, 'setup.py'))?.[0].match(/(?<=["'])\w+(?=["'] *[:\]])/g),
  ].flatMap((names) => names ?? []);
  const declared = [...keysAt('project', 'optional-dependencies'), ...keysAt('tool', 'poetry', 'extras')];
  const extras = wanted([...declared, ...inSetuptools], needs.extras);
  const groups = wanted(keysAt('dependency-groups'), needs.groups);
  const each = (flag: string, names: string[]): string[] => names.map((name) => `${flag} ${quote(name)}`);
  /** The flags by which CI's own install chooses extras and groups. */
  const chosenBy = (install: RegExp): string[] =>
    needs.ci
      .find((text) => install.test(text))
      ?.match(/--all-(extras|groups|packages)|(--(extras?|group|with)|-E)[ =][\w,-]+/g) ?? [];

  const isBelow = (name: string): boolean => [folder, ...foldersAbove(folder)].some((at) => project.has(at, name));
  if (project.has(folder, 'pyproject.toml') && isBelow('uv.lock')) {
    const flags = chosenBy(/^uv sync/);
    const unlessAll = (kind: string, names: string[]): string[] =>
      flags.includes(`--all-${kind}s`) ? [] : each(`--${kind}`, names);
    const sync = command('uv sync --frozen', ...unlessAll('extra', extras), ...unlessAll('group', groups), ...flags);
    return { setup: [sync], prefix: 'uv run --no-sync ', tool: 'uv' };
  }
  const poetryGroups = keysAt('tool', 'poetry', 'group');
  if (project.has(folder, 'poetry.lock') || [...poetryGroups, ...keysAt('tool', 'poetry', 'dev-dependencies')].length) {
    const flags = chosenBy(/^poetry (install|sync)/);
    const usual = [...each('--extras', extras), ...each('--with', wanted(poetryGroups, []))];
    return {
      setup: [command('poetry install', ...(flags.length ? flags : usual))],
      prefix: 'poetry run ',
      tool: 'poetry',
    };
  }

  // An editable install, so that the tests import the files that a patch changes.
  const isInstallable = keysAt().some((key) => /^(project|build-system)$/.test(key)) || project.has(folder, 'setup.py');
  const files = project.files.map((file) => path.relative(folder, file)).filter((file) => REQUIREMENTS.test(file));
  // Beside another list, a Pipfile is often out of date.
  const isOnlyList = !isInstallable && files.length === 0;
  if (project.has(folder, 'Pipfile') && (isOnlyList || needs.ci.some((text) => text.startsWith('pipenv ')))) {
    const install = `pipenv ${project.has(folder, 'Pipfile.lock') ? 'sync' : 'install'} --dev --python python3`;
    return { setup: [`PIPENV_VENV_IN_PROJECT=1 ${install}`], prefix: 'pipenv run ', tool: 'pipenv' };
  }
  const usual = [
    ...each('-r', files),
    ...(isInstallable ? [extras.length > 0 ? `-e '.[${extras.join(',')}]'` : '-e .'] : []),
    ...each('--group', groups),
    ...(needs.hasPytest ? ['pytest'] : []),
  ];
  // The other packages are installed last, in a command of their own, so that their versions win.
  const more = needs.packages.filter((words) => !usual.includes(words));
  const lists = [groups.length > 0 ? ["'pip>=25.1'"] : [], usual, more].filter((list) => list.length > 0);
  return { setup: ['python3 -m venv .venv', ...lists.map((list) => command(PIP, ...list))], prefix: '.venv/bin/' };
}

const command = (...words: string[]): string => [...new Set(words)].join(' ');

/** flake8 would read the virtualenv too. The option replaces the project's own list. */
function flake8Exclusions(project: Project, folder: string): string {
  const settings = ['.flake8', 'setup.cfg', 'tox.ini'].map((name) => project.read(folder, name)).join('\n');
  return ['.venv', ...iniLines(settings, 'extend[-_]exclude').flatMap((line) => line.match(/[^\s,]+/g) ?? [])].join();
}

/** The version that pre-commit holds a tool to, since a later one finds other faults. */
function hookVersion(project: Project, program: string): string {
  const repositories = project.read('.', '.pre-commit-config.yaml').split(/- +repo:/);
  const own = repositories.find((text) =>
    new RegExp(`^.*/(mirrors-)?${program}(-pre-commit(-mirror)?)?\\s`).test(text),
  );
  const version = /rev:.*?\bv?(\d+\.[\d.]+)/.exec(own ?? '')?.[1];
  return version ? `==${version}` : '';
}

/** A line of a requirements file. The project itself is installed as editable. */
function asArgument(line: string): string {
  const [, flag = line.startsWith('.') ? '-e' : '', value = line] = /^(-[rce]) *(.+)/.exec(line) ?? [];
  return `${flag} ${quote(value)}`.trim();
}

function installedBy(call: string): string[] {
  const words = /^(?:uv )?pip3? install (.*)/.exec(call)?.[1]?.match(/(-[rce] +)?("[^"]*"|'[^']*'|\S+)/g) ?? [];
  return words
    .map((word) => word.replace(/["']/g, ''))
    .filter((word) => /^(-[rce] |\.(\[|$)|[a-z][\w.-]*(\[.*\])?([=~!].*)?$)/i.test(word))
    .map(asArgument);
}
