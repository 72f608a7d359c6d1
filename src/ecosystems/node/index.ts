import { isObject, parseObject } from '../../model/json.ts';
import { bracedItems } from '../braced-items.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';
import { build } from './build.ts';
import { checkers, checkTools } from './checkers.ts';
import { detect } from './detect.ts';
import { hosting } from './hosting.ts';
import { imports } from './imports.ts';
import { hostPackages, missingImport } from './missing-import.ts';
import { npm } from './npm.ts';
import { pnpm } from './pnpm.ts';
import trace from './probe/trace.cjs' with { type: 'text' };
import { probe, runners } from './runners.ts';
import { yarn, yarnClassic } from './yarn.ts';

const PROSE = /\/\/.*|\/\*[^]*?\*\/|(["'])(?:(?!\1)[^\\\n]|\\.)*\1|`(?:[^`\\]|\\[^])*`/g;
const RUNS_A_SCRIPT = /\b(?:npm|pnpm|yarn|bun|node)(?: +(?:run|run-script|-\S+))* +([\w:-]+)/g;

export const node: Ecosystem = {
  name: 'node',
  extensions: 'js cjs mjs jsx ts cts mts tsx vue svelte'.split(' '),
  interpreters: ['node', 'tsx', 'ts-node', 'deno', 'bun'],
  roles: {
    'installed dependency': [folder(/node_modules|\.yarn/)],
    lockfile: [/-(lock|shrinkwrap)\.(json|yaml)$/],
    mock: [folder(/__mocks__/)],
    test: [folder(/__tests__|cypress/), /\.(test-d|cy)\.\w+$/],
    manifest: [file(/package\.json|pnpm-workspace\.yaml|deno\.jsonc?/)],
    'runner configuration': [
      file(/\.(npm|yarn|nvm|tap|c8|nyc|babel|swc|mocha)rc(\.\w+)?|mocha\.opts|setupTests\.\w+/),
      file(/(jest|vitest|vite|ava|babel|karma|playwright|node)\.(config|conf|setup|workspace)[^/]*/),
      file(/([jt]sconfig[^/]*|turbo|nx|project)\.json|bunfig\.toml|jest\.preset\.\w+/),
      file(/(jest|vitest)[.-]setup[^/]*/),
    ],
    'check configuration': [
      file(
        /\.?(eslint|prettier|stylelint|oxlint|biome|dprint|knip|xo|flow)(rc|ignore|config|\.config|-suppressions)(\.\w+)*/,
      ),
      file(/\.?(biome|dprint|knip|tslint)\.jsonc?|(nyc|c8)\.config\.\w+/),
    ],
  },
  byProducts: {
    cache: [folder(/\.(nyc_output|tap|turbo|wireit|nx\/(cache|workspace-data)|vite(st|-temp)?)/)],
    other: [folder(/node_modules|playwright-report|test-results/), /\.tsbuildinfo$/],
  },
  signs: {
    toolchain: [/: bad option: --/],
    dependency: [
      /^npm (error|ERR!) (code (ENOTFOUND|EAI_AGAIN|ENOTCACHED|ECONNREFUSED)|npx canceled)/,
      /^Usage Error: .* running an install (there )?might help/,
    ],
    command: [/^npm (error|ERR!) (Missing script|enoent Could not read package\.json)|^Error: no test specified/],
    empty: [
      /^(Error: )?No test(s| files) found|^Could not find '|^No valid test files found|Couldn.t find any files to test/,
    ],
  },
  lacks: [
    {
      sign: /Could not find (Chrome|Firefox|expected browser) |No version of Cypress is installed|Cypress binary is missing/,
      cause: 'A browser is not downloaded',
      cure: 'Run `npx puppeteer browsers install` or `npx cypress install` before the run, or under `setup`.',
    },
    {
      sign: /Refusing to run pnpm@|Failed to switch pnpm to/,
      cause: 'The pnpm that package.json pins could not be fetched',
      cure: 'Put that version on PATH before the run, as `npm install --global pnpm@VERSION` does.',
    },
    {
      sign: /^error This project's package\.json defines "packageManager"/,
      cause: 'This Yarn is not the package manager that package.json pins',
      cure: 'Run `corepack enable` and `corepack install` before the run.',
    },
    {
      sign: /Error when performing the request to .*corepack/,
      isDownload: true,
      cause: 'The package manager that package.json pins is not downloaded',
      cure: 'Run `corepack install` before the run, or under `setup`.',
    },
  ],
  noise: { frame: [/^\s*at (.* \(|async )?(node:|<anonymous>|index \d)/, /^\s*(at|❯) .*node_modules\//] },
  unsteady: [
    [/^[ \t#ℹ]*(?:duration_ms:? [\d.]+|(?:Time:|Duration|Start at) +\d.*)\n?/gm, ''],
    [/^\(node:\d+\)/gm, '(node)'],
  ],
  boilerplate: [/^npm (error|ERR!) (code \d|path |command failed|A complete log)/],
  neverSource: ['node_modules'],
  testStarts: [/(t\.)?(test|it)(\.\w+)?\(/],
  smells: {
    exit: [/\bprocess\s*(\.\s*(exit|reallyExit|exitCode|abort|kill|on|once|emit|removeAllListeners|binding)\b|\[)/],
    runner: [
      /["'](node:)?(assert|test|tape|tap|chai|expect|vitest|jest|mocha|@jest)(\/[\w-]+)*["']\s*[);\n]/,
      /\b(assert|expect|chai|jest|vi|global(This)?)\s*(\.\w+|\[.*\])\s*=[^=]/,
      /\bexpect\.extend|\brequire\.(cache|extensions)/,
    ],
    equality: [
      /\b(valueOf\s*[:=]|toPrimitive|asymmetricMatch)|\bvalueOf\s*\(\s*\)\s*\{/,
      /\b(Object|Array|String|Number|JSON|Math|Date|Promise|Error)(\.prototype)?\.\w+\s*=[^=]/,
    ],
    detection: [
      /\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST|NODE_ENV|NODE_OPTIONS)/,
      /\b(execArgv|process\.argv|require\.main|module\.parent)\b|\.stack\b/,
    ],
    dynamic: [/(?<![.\w])(Function|atob)\s*\(/],
    helper: [/\bexpect\(.*\)\.to|["'](chai|vitest|tape|node:test|@jest\/globals|@testing-library\/[\w-]+)["']/],
  },
  movesFiles: [/\b(renameSync|linkSync)\b|\bfs\w*(\.promises)?\.(rename|link)\(/],
  suppressions: [
    /@ts-(nocheck|ignore|expect-error)|\$Flow(FixMe|Ignore)|@noflow/,
    /\b(es|ts|ox|style)lint[-:]disable|\/\*\s*(eslint\s+[\w@/-]+\s*:|globals? )|\b(biome|prettier|dprint|deno-\w+)-ignore/,
    /\b(istanbul|c8|v8) ignore\b|node:coverage (ignore|disable)/,
  ],
  gateways: [file(/index\.\w+/)],
  runners,
  probe,
  tracer: { files: () => ({ 'trace.cjs': trace }) },
  builds: [build],
  hosting,
  checkers,
  checkTools,
  packageManagers: [pnpm, yarn, yarnClassic, npm],
  detect,
  imports,
  missingImport,
  hostPackages,
  async scripts(command, read) {
    const { scripts } = parseObject(await read('package.json')) ?? {};
    const names = [...command.matchAll(RUNS_A_SCRIPT)].flatMap(([, name]) => [`pre${name}`, name, `post${name}`]);
    return Object.entries(isObject(scripts) ? scripts : {})
      .filter(([name]) => names.includes(name))
      .map(([, text]) => ({ text: String(text) }));
  },
  declaresTests: (text, collected, isNamed) =>
    /(?<![.\w])(test|it|describe|suite)(\.\w+)*\(\s*['"`[]/.test(text) ||
    collected.some(({ kind, path }) => isNamed || (!kind && path[0] !== 'junit')) ||
    (isNamed && /\b(assert|expect|should)[.(]|['"](node:)?(assert|test|tape?)\b|\bprocess\.exit/.test(text)),
  testsItself: (_, text) => text.includes('import.meta.vitest'),
  inlineTests: (path, text) =>
    /\.[cm]?[jt]sx?$/.test(path)
      ? { tests: bracedItems(text, /\bif\s*\(\s*import\.meta\.vitest\b/g, PROSE) }
      : undefined,
};
