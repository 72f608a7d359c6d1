import type { Checker, CheckTool } from '../ecosystem.ts';
import { having } from '../project.ts';

const REST = String.raw`(?<message>.+)\n *--> (?<file>.+\.rs):(?<line>\d+):(?<column>\d+)`;

export const checkers: Checker[] = [
  {
    name: 'clippy',
    pattern: new RegExp(String.raw`^error: ${REST}(?<detail>(\n.+){0,40}?)\n.*rust-clippy/.*#(?<rule>\w+)`),
  },
  { name: 'rustc', pattern: new RegExp(String.raw`^error(?:\[(?<rule>E\d+)\])?: ${REST}(?<detail>(\n.+){0,40})`) },
  { name: 'rustfmt', pattern: /^Diff in (?<file>.+\.rs)(?::| at line )\d+:/ },
];

export const checkTools: CheckTool[] = [
  {
    call: /^cargo clippy\b/,
    // With warnings denied, the build fails before anything is written.
    fix: (call) => call.replace(/ -- .*|$/, ' --fix --allow-dirty --allow-no-vcs'),
    configured: having(/^\.?clippy\.toml$/, 'cargo clippy -- -D warnings'),
  },
  {
    call: /^cargo fmt\b.* --check\b/,
    fix: (call) => call.replace(/( --)? --check$| --check/, ''),
    configured: having(/^\.?rustfmt\.toml$/, 'cargo fmt --check'),
  },
];
