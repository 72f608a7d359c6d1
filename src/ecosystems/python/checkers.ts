import type { Checker, CheckTool } from '../ecosystem.ts';
import { having } from '../project.ts';

const RUFF_RULE = String.raw`(?<rule>[A-Z]+\d+|(?!error|warning|note|help)[a-z-]+(?=:)):? (?:\[\*\] )?`;
const PLACE = String.raw`(?<file>.+\.(?:pyi?|ipynb))(?::cell \d+)?:(?<line>\d+):(?<column>\d+)`;

export const checkers: Checker[] = [
  { name: 'ruff', pattern: new RegExp(`^${RUFF_RULE}(?<message>.+)\n *--> ${PLACE}`) },
  // The concise form, which flake8 has too.
  { name: 'ruff', pattern: new RegExp(`^${PLACE}: ${RUFF_RULE}(?<message>.+)`) },
  { name: 'ruff', pattern: /^Would reformat: (?<file>.+)/ },
  { name: 'black', pattern: /^would reformat (?<file>.+)/ },
  {
    name: 'black',
    pattern: /^error: (?<message>cannot (?:parse|format)):? (?<file>.+?\.pyi?):(?<line>\d+)?(?<detail>.*)/,
  },
  // With `pretty`, it wraps the message and then points into the line.
  {
    name: 'mypy',
    pattern:
      /^(?<file>.+\.pyi?):(?<line>\d+)(?::(?<column>\d+))?[:\d]*: error:\s(?<message>(?:(?!.*: error:)\S.*\n){0,12}?.*?)\[(?<rule>[\w-]+)\]$(?=\n {4}.*\n +\^)/,
  },
  {
    name: 'mypy',
    pattern:
      /^(?<file>.+\.pyi?):(?<line>\d+)(?::(?<column>\d+))?[:\d]*: error: (?<message>.+?)(?: {2}\[(?<rule>[\w-]+)\])?$(?<detail>(\n.+: note: .*)*)/,
  },
  {
    name: 'pyright',
    pattern:
      /^ {2}(?<file>.+\.pyi?):(?<line>\d+):(?<column>\d+) - (?:error|(?<warning>warning)): (?<message>.+?)(?<detail>(\n {2}[ \xa0].+?)*)(?: \((?<rule>report\w+)\))?$(?!\n {2}[ \xa0])/,
  },
];

const SETTINGS = ['pyproject.toml', 'setup.cfg'];

/** By a section of pyproject.toml or setup.cfg, or by a file of the tool's own. */
const havingSection =
  (section: RegExp, name: RegExp | undefined, call: string): CheckTool['configured'] =>
  (project, folder) => {
    const settings = SETTINGS.map((file) => project.read(folder, file)).join('\n');
    return section.test(settings) ? call : name !== undefined && having(name, call)(project, folder);
  };
const writing = (call: string): string => call.replace(/ --(check|diff)\b/g, '');

export const checkTools: CheckTool[] = [
  {
    call: /^ruff check\b/,
    fix: (call) => `${call.replace(/ --(diff|no-fix)\b/g, '')} --fix`,
    // The configuration may make it write, and then pass.
    configured: havingSection(/^\[tool\.ruff\b/m, /^\.?ruff\.toml$/, 'ruff check --no-fix .'),
  },
  {
    call: /^ruff format\b.* --(check|diff)\b/,
    fix: writing,
    configured: havingSection(/^\[tool\.ruff\.format\]/m, undefined, 'ruff format --check .'),
  },
  {
    call: /^black\b.* --check\b/,
    fix: writing,
    configured: havingSection(/^\[tool\.black\]/m, undefined, 'black --check .'),
  },
  { call: /^flake8\b/, configured: havingSection(/^\[flake8\]/m, /^\.flake8$/, 'flake8') },
  {
    call: /^mypy\b/,
    configured(project, folder) {
      const settings = ['mypy.ini', '.mypy.ini', ...SETTINGS].map((file) => project.read(folder, file)).join('\n');
      const section = settings.split(/^(?=\[)/m).find((text) => /^\[(tool\.)?mypy\]/.test(text));
      return section !== undefined && (/^(files|packages|modules) *=/m.test(section) ? 'mypy' : 'mypy .');
    },
  },
  { call: /^pyright\b/, configured: havingSection(/^\[tool\.pyright\]/m, /^pyrightconfig\.json$/, 'pyright') },
];
