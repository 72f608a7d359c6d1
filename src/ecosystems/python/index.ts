import type { Ecosystem } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';
import { checkers, checkTools } from './checkers.ts';
import { detect } from './detect.ts';
import { hosting } from './editable-installs.ts';
import { hostPackages } from './host-packages.ts';
import { imports } from './imports.ts';
import { installedCopy } from './installed-copy.ts';
import { pip } from './pip.ts';
import trace from './probe/agent_run_trace.py' with { type: 'text' };
import { probe, runners } from './runners.ts';
import { declaresTests, inlineTests } from './tests.ts';
import { uv } from './uv.ts';

const MANIFEST = file(/pyproject\.toml|setup\.cfg/);
const DEPENDENCY_LIST = file(/requirements([^/]*\.(txt|in)|\/.*)|setup\.py|Pipfile/);

export const python: Ecosystem = {
  name: 'python',
  extensions: ['py'],
  interpreters: ['python[\\d.]*'],
  roles: {
    'installed dependency': [folder(/site-packages|\.?venv/)],
    test: [file(/tests?\.py/)],
    helper: [file(/conftest\.py/)],
    manifest: [MANIFEST, pip.manifest],
    'dependency list': [DEPENDENCY_LIST],
    'runner configuration': [
      file(/\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|\.python-version/),
      // Python loads these by itself, or in place of its test runners.
      file(/(site|user)customize\.py|_?(pytest|unittest|doctest|pluggy)(\.py|\/__\w+__\.py)/),
      /\.(pth|pyc)$|\.(dist|egg)-info\//,
    ],
    'check configuration': [
      file(
        /\.?(ruff\.toml|mypy\.ini|pylintrc|flake8|isort\.cfg|bandit|style\.yapf)|(pyrightconfig\.json|ty\.toml|pyrefly\.toml)/,
      ),
    ],
  },
  byProducts: {
    cache: [folder(/__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis/)],
    other: [folder(/\.?venv|\.[tn]ox|[^/]*\.egg-info/), /\.pyc$/, file(/\.coverage/)],
  },
  signs: {
    toolchain: [/^pyenv: version .* not installed/],
    command: [
      /^ERROR: file or directory not found|: error: unrecognized arguments|: can't open file '/,
      /^ImportError: Start directory is not importable/,
    ],
    empty: [/^=* ?(no tests ran|\d+ deselected) in |^NO TESTS RAN/],
  },
  lacks: [
    {
      sign: /^\S+: install_(deps|requires|package\w*)> /,
      isDownload: true,
      cause: 'tox installs packages, and tests have no network',
      cure: 'Put the tox command with `--develop --notest` under `setup`, and add `--develop --skip-pkg-install` to `test`.',
    },
    {
      sign: /^nox > .*\bpip install /,
      isDownload: true,
      cause: 'nox installs packages, and tests have no network',
      cure: 'Put the nox command with `--install-only` under `setup`, and add `-R` to `test`.',
    },
    {
      sign: /ImproperlyConfigured: Requested .*, but settings are not configured/,
      cause: 'Django has no settings',
      cure: 'Test with `python manage.py test`, or install pytest-django and set DJANGO_SETTINGS_MODULE under `env`.',
    },
  ],
  noise: { frame: [/^\s*File "(<frozen .*>|.*\/(unittest|_pytest|pluggy|importlib)\/\w+\.py)", line/, /^(_ ){9}/] },
  neverSource: ['__pycache__', '.venv', '.tox', '.mypy_cache', '.pytest_cache'],
  testStarts: [/(async )?def test/],
  // pytest repeats each function down to the line that failed, and lists arguments of which it can say nothing.
  unsteady: [
    [/^\w+ = <[\w.]+ (?:object at 0x[\da-f]+|testMethod=\w+)>\n+/gm, ''],
    [/^ {0,4}(?:@\w|(?:async )?def \w).*\n(?:(?![E>] ).*\n){0,300}(?=> {3})/gm, ''],
  ],
  smells: {
    exit: [/\b(SystemExit|atexit|excepthook)\b/],
    runner: [/\b(_?pytest|unittest|doctest|SkipTest|builtins)\b|\bsys\.(modules|settrace|meta_path)/],
    equality: [/\b__(eq|ne|bool|contains)__|\bsetattr\s*\(\s*(?!self\b)/],
    detection: [/\b(PYTEST_\w+|sys\.argv|inspect\.(stack|currentframe)|_getframe|extract_stack)\b/],
    dynamic: [/(?<![.\w])__import__\s*\(/],
    helper: [/\b(import|from) (pytest|unittest)\b/],
  },
  // A path's `rename` and `replace` take one argument, unlike those of a string or a date.
  movesFiles: [/\bos\.(rename|replace|link)\(|\.(rename|replace|hardlink_to)\([^,=()]+\)/],
  suppressions: [
    /#\s*(type|pyright|ty|pyre|pyrefly)[:-]\s*(ignore|fixme|basic|report)|#\s*mypy:|\bno_type_check\b/,
    /#\s*((flake8|ruff):\s*)?(noqa|NOQA)|#\s*(nosec|pylint:\s*(disable|skip)|(fmt|isort|yapf):\s*(off|skip|disable))/,
    /#\s*pragma:?\s*no (cover|branch)/,
  ],
  gateways: [file(/__init__\.py/)],
  runners,
  probe,
  tracer: { files: () => ({ 'agent_run_trace.py': trace }) },
  checkers,
  checkTools,
  packageManagers: [uv, pip],
  detect,
  imports,
  installedCopy,
  hostPackages,
  hosting,
  declaresTests,
  inlineTests,
  // With nothing of the project's imported, the code under test can only be the file's own.
  testsItself: (path, text, sources) =>
    imports(path, text, sources).every((other) => !other || other.endsWith('conftest.py')),
  async missingImport(lines, index, sources) {
    const name = /No module named '?(\w+)'?$/.exec(lines[index]!)?.[1];
    if (!name) return undefined;
    // A distribution is often named after its module with a prefix or a suffix: PyYAML, python-dateutil.
    const spelled = `(py|python-)?${name.replaceAll('_', '[-_.]')}(-\\w+)?`;
    const lists = sources.paths.filter((path) => MANIFEST.test(path) || DEPENDENCY_LIST.test(path));
    const isDeclared = await sources.anyHolds(lists, new RegExp(`(^|["'])\\s*${spelled}\\s*($|["'=<>~![;#@])`, 'im'));
    return { name, isDeclared, nearby: lines.slice(Math.max(0, index - 4), index).reverse() };
  },
};
