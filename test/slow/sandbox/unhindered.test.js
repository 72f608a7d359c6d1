// What is green outside is green inside, for no request. It must start as root.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { expect, FIX, folder, IMPORTS, project, put, run, WORKING, write } from '../../support/harness.js';
import { checkBackend } from '../../support/sandbox-checks.js';
import { pathRefusing } from '../../support/sandbox.js';

checkBackend('joined overlays', { isJoined: true });

const testOf = (body) => `${IMPORTS}import fs from 'node:fs';\ntest('moves', () => { ${body} });`;
const FOLDER = `fs.renameSync('src', 'moved'); fs.renameSync('moved', 'src');`;
const FILE = `fs.writeFileSync('/tmp/new', ''); fs.renameSync('/tmp/new', 'new');`;
const moving = (body, files) => project({ 'test/sum.test.js': testOf(body), ...files });

for (const [name, body, env] of [
  ['renames a folder', FOLDER],
  ['swallows the error of a rename', `try { ${FILE} } catch {} assert.ok(fs.existsSync('new'));`],
  ['moves a temporary file, under an older bubblewrap', FILE, { PATH: pathRefusing({ bwrap: '--overlay-src' }) }],
  ['moves a temporary file, with no overlays', FILE, { PATH: pathRefusing({ bwrap: '--overlay-src', mount: '*' }) }],
]) {
  test(`a test that ${name} passes`, async () => expect(await run({ dir: moving(body), env }), 'passed'));
}

test('setup, checks and verify may rename too, and a bug beside them is mended', async () => {
  const rename = `node -e "${FOLDER}"`;
  expect(await run({ task: { test: 'true', checks: [rename] } }), 'passed');
  expect(await run({ task: { verify: [rename] }, turns: [FIX] }), 'fixed');
  const task = { setup: [rename, 'touch made ~/made'], test: 'test -e made -a -e ~/made && node --test' };
  expect(await run({ dir: project({ 'test/move.test.js': testOf(FILE) }), task, turns: [FIX] }), 'fixed');
});

test('a failure near a rename that has another cause leaves the copies light', async () => {
  const done = await run({ dir: moving(`assert.fail(); ${FILE}`), task: { prompt: '!stat -f -c is-%T .' } });
  assert.match(done.sent, /is-overlay/);
});

test('a patch that only lets the error of a rename show gets no credit for the slower copy', async () => {
  const saving = (end) => `import fs from 'node:fs';\nconst { rename: move } = fs.promises;
export const save = () => (fs.writeFileSync('/tmp/new', ''), move('/tmp/new', 'new')${end});\n`;
  const dir = project({
    'src/save.js': saving('.catch(() => {})'),
    'test/sum.test.js': `${IMPORTS}import fs from 'node:fs';\nimport { save } from '../src/save.js';
test('saves', async () => { await save(); assert.ok(fs.existsSync('new')); });`,
  });
  expect(await run({ dir, turns: [put('src/save.js', saving(''))] }), 'passed');
});

for (const owner of ['0:50', '1234:1234']) {
  test(`setup installs into a toolchain that belongs to ${owner}`, async () => {
    const tools = write(folder(), { 'bin/tool': '#!/bin/sh\n', 'lib/deep/old': '' });
    execFileSync('chown', ['-R', owner, tools]);
    const task = {
      setup: [`touch ${tools}/lib/deep/new`, `rm ${tools}/lib/deep/old`],
      test: `test "$(ls ${tools}/lib/deep)" = new && node --test`,
    };
    const env = { PATH: `${tools}/bin:${process.env.PATH}` };
    expect(await run({ dir: project({ 'src/sum.js': WORKING }), task, env }), 'passed');
    assert.deepEqual(fs.readdirSync(`${tools}/lib/deep`), ['old']);
  });
}

function withForeignDependency() {
  const dir = moving(`fs.writeFileSync('node_modules/p/cache', '')`, { '.gitignore': 'node_modules\n' });
  write(dir, { 'node_modules/p/index.js': '' });
  execFileSync('chown', ['-R', ':50', `${dir}/node_modules`]);
  return dir;
}

test("tests write to dependencies of another group, and not to the host's", async () => {
  const dir = withForeignDependency();
  expect(await run({ dir }), 'passed');
  assert.deepEqual(fs.readdirSync(`${dir}/node_modules/p`), ['index.js']);
});

test('a task whose run began before another of its site took a folder over runs again', async () => {
  const dir = withForeignDependency();
  const task = { setup: 'true', tasks: [{ name: 'a' }, { name: 'b', test: 'sleep 3; node --test' }] };
  const done = await run({ dir, task, args: ['--concurrency', '2'], turns: [FIX] });
  assert.deepEqual([...done.results.map(({ verdict }) => verdict), done.requests.length], ['passed', 'passed', 0]);
});
