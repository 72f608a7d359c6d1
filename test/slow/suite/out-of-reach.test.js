// What cannot work is an error for no request, and its cure works. It must start as root.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import * as harness from '../../support/harness.js';

const { edit, expect, FIX, folder, git, IMPORTS, listener, project, repository, run, WORKING, write } = harness;
const host = (cwd, script) => execFileSync('bash', ['-ec', script], { cwd, stdio: 'pipe' });
const testOf = (body) => `${IMPORTS}import fs from 'node:fs';\ntest('it', async () => { ${body} });`;
const having = (body, files) => project({ 'test/sum.test.js': testOf(body), ...files });

async function expectError(options, pattern) {
  const done = await run(options);
  expect(done, 'error');
  assert.match(done.result.reason, pattern);
  assert.equal(done.requests.length, 0);
  return done.result.reason;
}
const commandIn = (reason) => /`(.*?)`/.exec(reason)[1];

test('a linked package outside the tree', async () => {
  const library = write(folder(), { 'package.json': '{"name":"shared","version":"1.0.0"}', 'index.js': '' });
  const dir = project({ 'src/sum.js': `import 'shared';\n${WORKING}`, '.gitignore': 'node_modules' });
  host(dir, `mkdir node_modules; ln -s ${library} node_modules/shared`);
  host(dir, commandIn(await expectError({ dir }, /^node_modules\/shared leads to .* outside the tree/)));
  expect(await run({ dir }), 'passed');
});

test('an editable install of a package outside the tree', async () => {
  const library = write(folder(), { 'shared.py': '' });
  const dir = repository({ 'test_it.py': 'import shared\n', '.gitignore': '.venv' });
  host(dir, `python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; echo ${library} > shared.pth`);
  const task = { test: '.venv/bin/python -m unittest' };
  await expectError({ dir, task }, /shared\.py is outside the tree.* without `-e`/);
});

test('a file beside the tree, unless the host lacks it too', async () => {
  const data = write(folder(), { 'a.json': '' });
  await expectError({ dir: having(`fs.readFileSync('${data}/a.json')`) }, /a\.json is outside the tree/);
  expect(await run({ dir: having(`fs.readFileSync('${data}/b.json')`) }), 'not-fixed');
});

test('a missing submodule, unless the failure has nothing to do with it', async () => {
  const origin = having(`fs.readFileSync('cases/one')`);
  const allowed = ['-c', 'protocol.file.allow=always'];
  git(origin, ...allowed, 'submodule', 'add', '-q', repository({ one: '' }), 'cases');
  git(origin, 'commit', '-qm', 'Add cases');
  const dir = folder();
  git(dir, 'clone', '-q', origin, '.');
  const reason = await expectError({ dir }, /^The submodule cases is not checked out/);
  expect(await run({ dir, task: { test: 'cat other' } }), 'not-fixed');
  git(dir, ...allowed, ...commandIn(reason).split(' ').slice(1));
  expect(await run({ dir }), 'passed');
});

test("a test that needs root's powers", async () => {
  const dir = project({ 'test/own.test.js': testOf(`fs.chownSync(fs.mkdtempSync('/tmp/own'), 1234, 1234)`) });
  await expectError({ dir }, /none of root's powers.*chown.*`known`/);
  expect(await run({ dir, task: { known: ['it'] }, turns: [FIX] }), 'fixed');
});

test('a Yarn that refuses to start', async () => {
  const env = (name) => ({ PATH: `/usr/local/package-managers/${name}/bin:${process.env.PATH}` });
  const manifest = { name: 'a', bin: 'src/sum.js', scripts: { test: 'node --test' } };
  const task = { test: 'yarn test' };
  const pinned = project({ 'package.json': JSON.stringify({ ...manifest, packageManager: 'yarn@4.5.0' }) });
  await expectError({ dir: pinned, task, env: env('yarn-classic') }, /corepack enable/);
  const dir = project({ 'package.json': JSON.stringify(manifest), 'yarn.lock': '' });
  await expectError(
    { dir, task: { ...task, setup: ['yarn install --mode update-lockfile'] }, env: env('yarn') },
    /is not installed/,
  );
});

test('a watcher that no probe knows', () =>
  expectError({ task: { test: 'echo Watching for file changes.; sleep 9', limits: { command: '1s' } } }, /watch mode/));

test('the model and the result hear of a refused connection', async (t) => {
  const { port } = await listener(t, () => 'up');
  const dir = having(`await fetch('http://127.0.0.1:${port}')`);
  const done = await run({ dir });
  for (const text of [done.sent, String(done.result.notes)]) assert.ok(text.includes(`\`ports: [${port}]\``), text);
  expect(await run({ dir, task: { ports: [port] } }), 'passed');
});

test('the model and the result hear of the one withheld file that the code reads', async () => {
  const files = { 'src/port.js': "import fs from 'node:fs';\nexport const isSet = fs.existsSync('.env');" };
  const dir = write(having(`assert.ok((await import('../src/port.js')).isSet)`, files), { '.env': 'A=1', id_rsa: 'x' });
  const done = await run({ dir });
  for (const text of [done.asked[0].raw, String(done.result.notes)]) assert.match(text, /`passFiles` lets in: \.env\./);
  expect(await run({ dir, task: { passFiles: ['.env'] } }), 'passed');
});

test('a failed setup quotes the cause, and no stack', () =>
  expectError({ task: { setup: [`node -e "throw new RangeError('too far')"`] } }, /with 1: RangeError: too far$/));

test('a failed install names the script that failed', () => {
  const dir = repository({ 'package.json': '{ "scripts": { "postinstall": "false to-fetch" } }' });
  return expectError({ dir, task: { setup: ['npm install --offline --no-package-lock'] } }, /false to-fetch$/);
});

test('tests that import an installed copy, unless the source comes first', async () => {
  const dir = repository({
    '.gitignore': '.venv\nbuild\n*.egg-info\n',
    'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
    'src/calc/__init__.py': 'def add(a, b):\n    return a - b\n',
    'tests/test_calc.py':
      'import calc, unittest\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(calc.add(2, 3), 5)\n',
  });
  const [task, turns] = [
    { test: '.venv/bin/python -m unittest discover -s tests' },
    [edit('src/calc/__init__.py', 'a - b', 'a + b')],
  ];
  host(dir, 'python3 -m venv .venv; .venv/bin/pip install -q .');
  const reason = await expectError({ dir, task }, /installed copy .* not src\/calc\/__init__\.py/);
  expect(await run({ dir, task: { ...task, env: { PYTHONPATH: 'src' } }, turns }), 'fixed');
  expect(await run({ dir, task: { ...task, setup: [`.venv/bin/${commandIn(reason)}`] }, turns }), 'fixed');
  assert.match(fs.readFileSync(`${dir}/src/calc/__init__.py`, 'utf8'), /a - b/);
});
