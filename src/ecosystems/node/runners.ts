import type { Probe, Runner } from '../ecosystem.ts';
import { byFile } from '../formats/records.ts';
import { readMochaJson } from './mocha-json.ts';
import ava from './probe/ava.cjs' with { type: 'text' };
import jest from './probe/jest.cjs' with { type: 'text' };
import mocha from './probe/mocha.cjs' with { type: 'text' };
import nodeTest from './probe/node-test.cjs' with { type: 'text' };
import node from './probe/node.sh' with { type: 'text' };
import nx from './probe/nx.cjs' with { type: 'text' };
import order from './probe/order.cjs' with { type: 'text' };
import playwright from './probe/playwright.cjs' with { type: 'text' };
import pnpm from './probe/pnpm.sh' with { type: 'text' };
import entry from './probe/probe.cjs' with { type: 'text' };
import shared from './probe/shared.cjs' with { type: 'text' };
import tap from './probe/tap.cjs' with { type: 'text' };
import tape from './probe/tape.cjs' with { type: 'text' };
import turbo from './probe/turbo.cjs' with { type: 'text' };
import uvu from './probe/uvu.cjs' with { type: 'text' };
import vitest from './probe/vitest.cjs' with { type: 'text' };
import watch from './probe/watch.cjs' with { type: 'text' };
import wireit from './probe/wireit.cjs' with { type: 'text' };

const REPORTER = "globalThis[Symbol.for('agent-run.reporter')]";

export const runners: Runner[] = [
  ...['node:test', 'vitest'].map((name) => ({ ...byFile(name), processDepth: 2, printsTap: [13] })),
  { ...byFile('tape'), processDepth: 1, printsTap: [13] },
  { ...byFile('ava'), printsTap: [13] },
  byFile('uvu'),
  byFile('playwright'),
  { ...byFile('mocha'), processDepth: 1, printsTap: [13], results: { extension: '.json', read: readMochaJson } },
  { ...byFile('jest'), processDepth: 2 },
  { name: 'tap', printsTap: [14], cannotExcuse: true },
];

export const probe: Probe = {
  files: {
    'probe.cjs': entry,
    'shared.cjs': shared,
    'watch.cjs': watch,
    'order.cjs': order,
    'node-test.cjs': nodeTest,
    'tape.cjs': tape,
    'tap.cjs': tap,
    'mocha.cjs': mocha,
    'jest.cjs': jest,
    'vitest.cjs': vitest,
    'ava.cjs': ava,
    'uvu.cjs': uvu,
    'playwright.cjs': playwright,
    'nx.cjs': nx,
    'turbo.cjs': turbo,
    'wireit.cjs': wireit,
    'reporter.cjs': `module.exports = ${REPORTER};`,
    'reporter.mjs': `export default ${REPORTER};`,
    'filter.cjs': `module.exports = ${REPORTER}.filter;`,
  },
  shims: { node, pnpm },
  env: (folder) => ({ NODE_OPTIONS: `--require ${JSON.stringify(`${folder}/probe.cjs`)}` }),
};
