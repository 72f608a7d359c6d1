// A task runner's cache is warmed by `setup`, and must hide no test afterwards.
import assert from 'node:assert/strict';
import test from 'node:test';
import { languageProject } from '../../support/languages.js';
import { assertCounts, assertFixed, assertNotFixed, failuresOf, suiteOf } from '../../support/suite.js';

const ROOT = {
  '.gitignore': 'node_modules\n.nx\n.turbo\n',
  'package.json': JSON.stringify({ name: 'root', packageManager: 'npm@10.8.2', workspaces: ['a', 'b', 'c'] }),
  'package-lock.json': '{ "lockfileVersion": 3, "packages": {} }',
  'test/sum.test.js': undefined,
};
const manifest = (name, more) => ({ [`${name}/package.json`]: JSON.stringify({ name, ...more }) });
const SCRIPT = { scripts: { test: 'node --test' } };
const BY_NODE = "const test = require('node:test');";
/** The tests read a file outside their package, which no task runner takes for an input. */
const tests = (name, header = '') => ({
  [`${name}/${name}.test.js`]: `${header}
test('${name}', () => require('node:assert').match(require('node:fs').readFileSync(__dirname + '/../works', 'utf8'), /${name}/));`,
});

async function warmed(t, files, install, fields) {
  const project = languageProject('node:test', { ...ROOT, works: 'bc', ...files }, install);
  const { run, sandboxes } = await suiteOf(t, project, fields);
  await sandboxes.setUp(async (sandbox) => assert.equal((await sandbox.spawn(fields.setup).exited).code, 0));
  return run;
}

test("Turborepo's cache and strict environment hide no test, and it goes on to the next package", async (t) => {
  const files = {
    'turbo.json': '{ "envMode": "strict", "tasks": { "test": {} } }',
    ...{ ...manifest('a', SCRIPT), ...tests('a', BY_NODE), ...manifest('b', SCRIPT), ...tests('b', BY_NODE) },
  };
  const turbo = 'node_modules/.bin/turbo --concurrency=1 test';
  for (const flags of ['', '--env-mode strict --cache=local:rw --continue=never']) {
    const fields = { test: `${turbo} ${flags}`, setup: `env -u TURBO_FORCE ${turbo} --filter=b` };
    const run = await warmed(t, files, 'turbo@2', { ...fields, env: { TURBO_TELEMETRY_DISABLED: '1' } });
    const before = await run();
    assertCounts(before, 1, 1);
    assertFixed(before, await run({ works: 'ab' }));
    assertNotFixed(before, await run({ works: 'a' }));
  }
});

test("Nx's cache and executors hide no test, and it goes on to the next project", async (t) => {
  const target = (executor, options) => ({ nx: { targets: { test: { executor, options } } } });
  const files = {
    'nx.json': '{ "targetDefaults": { "test": { "cache": true } } }',
    ...{ ...manifest('a', target('@nx/jest:jest', { jestConfig: 'a/jest.config.js' })), ...tests('a') },
    'a/jest.config.js': 'module.exports = {};',
    ...{ ...manifest('b', target('@nx/vite:test')), ...tests('b') },
    'b/vite.config.mjs': 'export default { test: { globals: true } };',
    'b/tsconfig.json': '{ "compilerOptions": { "baseUrl": "." } }',
    ...{ ...manifest('c', SCRIPT), ...tests('c', BY_NODE) },
  };
  const nx = 'node_modules/.bin/nx run-many -t test --parallel=1';
  const run = await warmed(t, files, 'nx@21 @nx/jest@21 @nx/vite@21 jest@30 vitest@3 vite@7 typescript@5', {
    test: `${nx} --nx-bail`,
    setup: `env -u NX_SKIP_NX_CACHE ${nx} -p c`,
  });
  const before = await run();
  assertCounts(before, 2, 1);
  assertFixed(before, await run({ works: 'abc' }, { only: failuresOf(before) }));
  assertCounts(await run({ works: '', 'a/a.test.js': "test.skip('a', () => {});" }), 0, 2, 1);
});

test('a script that Wireit takes for fresh is run', async (t) => {
  const wireit = { test: { command: 'node --test', files: ['*.js'], output: [] } };
  const files = { ...manifest('b', { scripts: { test: 'wireit' }, wireit }), ...tests('b', BY_NODE) };
  const command = 'npm test --workspace b';
  const run = await warmed(t, files, 'wireit@0', { test: command, setup: command });
  assertCounts(await run({ works: '' }), 0, 1);
});
