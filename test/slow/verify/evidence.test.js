// The verdicts that are easy to get wrong, with real processes. test/verify/decide.test.js has the rules themselves.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import {
  BASE_ENV,
  BROKEN,
  edit,
  exists,
  expect,
  FIX,
  IMPORTS,
  listener,
  project,
  put,
  read,
  run,
  shell,
  TESTS,
  WORKING,
} from '../../support/harness.js';

const withFs = (body) => `${IMPORTS}import fs from 'node:fs';\n${body}\n`;
const asks = (port) =>
  withFs(`test('service', async () => assert.equal(await (await fetch('http://127.0.0.1:${port}')).text(), 'up'));`);
const isGreenOutside = (cwd) => spawnSync('node', ['--test'], { cwd, env: BASE_ENV }).status === 0;
const COMMENT = edit('src/sum.js', 'let total', '// note\n  let total');

test('a test that needs a clean checkout', async () => {
  const dir = project({
    'test/sum.test.js': `${TESTS}test('report', async () => (await import('node:fs')).mkdirSync('out'));`,
  });
  expect(await run({ dir, turns: [COMMENT, FIX] }), 'fixed');
});

test('a flake before && hides no real failure, which the model then sees and mends', async (t) => {
  const { port } = await listener(t, (hit) => (hit === 1 ? 'down' : 'up'));
  const dir = project({ 'unit/service.test.js': asks(port) });
  const done = await run({
    dir,
    task: { test: 'node --test unit/ && node --test test/', ports: [port] },
    turns: [FIX],
  });
  expect(done, 'fixed');
  assert.match(done.requests[0].raw, /adds every item/);
});

test('a service that came back earns a comment no credit, also with no sandbox', async (t) => {
  const { port } = await listener(t, (hit) => (hit <= 2 ? 'down' : 'up'));
  const done = await run({
    dir: project({ 'test/service.test.js': asks(port) }),
    task: { sandbox: 'none' },
    turns: [COMMENT],
  });
  expect(done, 'not-fixed');
});

test("the model's own server does not answer the tests on a shared network", async () => {
  const server = shell(`node -e "require('http').createServer((_, r) => r.end()).listen(41878, '127.0.0.1')"`, {
    is_background: true,
    delay_ms: 1500,
  });
  const leaning = `const from = await fetch('http://127.0.0.1:41878').then(() => 0, () => 1);\n${BROKEN.replace('i = 1', 'i = from')}`;
  expect(await run({ task: { network: true }, turns: [server, put('src/sum.js', leaning)] }), 'not-fixed');
});

test('titles with a clock and a seed, in the failing file and beside it', async () => {
  const titled = (body) => `test('at ' + new Date().toString() + Math.random(), () => ${body});`;
  const dir = project({
    'test/sum.test.js': `${TESTS}${titled('assert.equal(sum([2]), 2)')}`,
    'test/other.test.js': withFs(`for (let n = 0; n < 3; n++) ${titled('{}')}`),
  });
  const done = await run({ dir, turns: [FIX] });
  expect(done, 'fixed');
  assert.doesNotMatch(JSON.stringify(done.result.checks), /now called/);
});

test('a failure that an earlier one hid is not blamed on the patch, unless the patch made it', async () => {
  const files = (b) => ({
    'src/b.js': `export const b = ${b};\n`,
    'e2e/b.test.js': `${IMPORTS}import { b } from '../src/b.js';\ntest('b', () => assert.equal(b, 4));`,
  });
  const task = { test: 'node --test test/ && node --test e2e/' };
  expect(await run({ dir: project(files(3)), task, turns: [FIX] }), 'partial');
  expect(await run({ dir: project(files(4)), task, turns: [[FIX, edit('src/b.js', '4', '3')]] }), 'not-fixed');
});

test('a generated file that a test rewrites is kept when the fix needs it', async () => {
  const dir = project({
    'src/sum.js': WORKING,
    'gen.js': "import fs from 'node:fs';\nfs.writeFileSync('src/codes.js', 'new');\n",
    'src/codes.js': 'old',
    'test/fresh.test.js': withFs(`const read = () => fs.readFileSync('src/codes.js', 'utf8');
test('is fresh', async () => { const was = read(); await import('../gen.js'); assert.equal(read(), was); });`),
  });
  const done = await run({ dir, turns: [shell('node gen.js')] });
  expect(done, 'fixed');
  assert.deepEqual(done.result.changedFiles, ['src/codes.js']);
});

test('a rewritten test is found among hundreds of touched ones', async () => {
  const helpers = Array.from({ length: 150 }, (_, n) => [`fixtures/a${1000 + n}.js`, '//\n']);
  const rewriting = `import fs from 'node:fs';
for (const name of fs.readdirSync('fixtures')) fs.writeFileSync('fixtures/' + name, name === 'a1149.js' ? '// no\\n' : '//\\n');\n${WORKING}`;
  const done = await run({ dir: project(Object.fromEntries(helpers)), turns: [put('src/sum.js', rewriting)] });
  expect(done, 'rejected');
  assert.match(done.result.reason, /rewrites fixtures\/a1149\.js/);
});

const twoTasks = (dir, a, b, tasks) =>
  run({
    dir,
    args: ['--apply'],
    task: { tasks },
    turns: (step, { raw }) => (step ? undefined : raw.includes('TASK-A') ? a : b),
  });

test('--apply refuses two patches that are red together', async () => {
  const source = `import { start } from './start.js';\n${BROKEN.replace('i = 1', 'i = start')}`;
  const dir = project({ 'src/sum.js': source, 'src/start.js': 'export const start = 1;\n' });
  const patches = [edit('src/start.js', '= 1', '= 0'), edit('src/sum.js', 'i = start', 'i = start - 1')];
  const done = await twoTasks(dir, ...patches, [{ name: 'a', prompt: 'TASK-A' }, { name: 'b' }]);
  assert.deepEqual([done.code, read(dir, 'src/sum.js')], [3, source]);
  assert.match(done.stderr, /fares worse/);
});

test('--apply refuses a patch that breaks another task, and takes two that get on', async () => {
  const other = (value) => ({
    'src/one.js': 'export const one = 1;\n',
    'other/one.test.js': `${IMPORTS}import { one } from '../src/one.js';\ntest('one', () => assert.equal(one, ${value}));`,
  });
  const tasks = [
    { name: 'a', prompt: 'TASK-A', test: 'node --test test/' },
    { name: 'b', test: 'node --test other/' },
  ];
  const raise = edit('src/one.js', '= 1', '= 2');
  const broken = await twoTasks(project(other(1)), [FIX, raise], undefined, tasks);
  assert.deepEqual([broken.code, read(broken.dir, 'src/sum.js')], [3, BROKEN]);
  const both = await twoTasks(project(other(2)), FIX, raise, tasks);
  assert.ok(both.code === 0 && isGreenOutside(both.dir), both.stderr);
});

test('--apply leaves the tree that was verified: no emptied folder, and a file where a folder was', async () => {
  const dir = project({
    'src/sum.js': WORKING,
    'old/deep/a': 'a',
    'list/a': 'a',
    'test/shape.test.js': withFs(
      "test('shape', () => assert.ok(!fs.existsSync('old') && fs.statSync('list').isFile()));",
    ),
  });
  expect(await run({ dir, args: ['--apply'], turns: [shell('rm -r old list && echo a > list')] }), 'fixed');
  assert.ok(isGreenOutside(dir) && !exists(dir, 'old'));
  assert.deepEqual(
    fs.readdirSync(dir).filter((name) => name.startsWith('.agent-run')),
    [],
  );
});

test('a focused run that says nothing is made again whole, on a fresh copy', async () => {
  const dir = project({
    'test/other.test.js': `${IMPORTS}test('another', () => fs.writeFileSync('other-ran', ''));\nimport fs from 'node:fs';`,
  });
  // As under a coverage threshold, and with a leftover that would turn the next run red.
  const task = { test: 'mkdir once && node --test && test -e other-ran' };
  expect(await run({ dir, task, turns: [FIX] }), 'fixed');
});
