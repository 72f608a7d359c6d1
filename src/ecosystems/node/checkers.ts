import type { Checker, CheckTool } from '../ecosystem.ts';
import { having } from '../project.ts';

export const checkers: Checker[] = [
  {
    name: 'tsc',
    pattern:
      /^(?<file>.+?)[(:](?<line>\d+)[,:](?<column>\d+)(?:\):| -) error (?<rule>TS\d+): (?<message>.+)(?<detail>(\n {2}.+)*)/,
  },
  {
    name: 'eslint',
    heading: /^(?:\S+ ){0,2}(?<file>\/.+\.\w+)$/,
    pattern:
      /^(?:\S+ ){0,2} {2,9}(?<line>\d+):(?<column>\d+) +(?:error|(?<warning>warning)) {2,}(?<message>\S+(?: \S+)*)(?:.* {2}(?<rule>[\w@/-]+)$)?/,
    failsOnWarnings: /ESLint found too many warnings/,
  },
  {
    name: 'biome',
    pattern:
      /^(?<file>.+?)(?::(?<line>\d+):(?<column>\d+))? (?<rule>[\w/]+)(?: +FIXABLE)? +━+\n\s*(?:[×✖]|(?<warning>[!⚠])) (?<message>.+)/,
    failsOnWarnings: /Some warnings were emitted while/,
  },
  { name: 'prettier', pattern: /^(?:\S+ ){0,2}\[warn\] (?!Code style)(?<file>.*[^.\s])$/ },
  {
    name: 'prettier',
    pattern: /^(?:\S+ ){0,2}\[error\] (?<file>.+?): (?<rule>\w*Error): (?<message>.+) \((?<line>\d+):(?<column>\d+)\)$/,
  },
];

export const checkTools: CheckTool[] = [
  { call: /^(vue-)?tsc\b.* --noEmit\b/, configured: having(/^tsconfig\.json$/, 'tsc --noEmit') },
  {
    call: /^eslint\b/,
    fix: (call) => `${call} --fix`,
    configured: having(/^(eslint\.config\.|\.eslintrc)/, 'eslint .'),
  },
  {
    call: /^biome (check|ci|lint|format)\b/,
    fix: (call) => `${call.replace('biome ci', 'biome check')} --write`,
    configured: having(/^biome\.jsonc?$/, 'biome check .'),
  },
  {
    call: /^prettier\b.* (-c|--check|-l|--list-different)( |$)/,
    fix: (call) => call.replace(/ (-c|--check|-l|--list-different)(?= |$)/, ' --write'),
    configured: having(/^(prettier\.config\.|\.prettierrc)/, 'prettier --check .'),
  },
];
