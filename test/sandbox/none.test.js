// Without a sandbox the copy is at another path, so nothing in it may lead back to the original.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { folder, sandboxesOf, sandboxOf, sh, touched, write } from '../support/sandbox.js';

const NONE = { sandbox: 'none' };

test('links, virtualenvs and variables lead to the copy, also after setup', async (t) => {
  const outer = folder({ 'project/src/code': 'original', 'beside/file': 'beside' });
  const dir = write(`${outer}/project`, {
    '.venv/pyvenv.cfg': '',
    '.venv/bin/tool': `#!/bin/sh\ncat ${outer}/project/src/code`,
    '.venv/lib/python3/site-packages/app.pth': `${outer}/project/src\n`,
  });
  fs.symlinkSync(`${dir}/src`, `${dir}/absolute`);
  fs.symlinkSync(`${dir}/src`, `${outer}/global`);
  fs.symlinkSync('../global', `${dir}/round`);
  fs.symlinkSync('../beside', `${dir}/outward`);
  const sandboxes = await sandboxesOf(t, dir, { fields: NONE, env: { PATH: `${dir}/.venv/bin:${process.env.PATH}` } });
  await sandboxes.setUp((sandbox) => sh(sandbox, 'ln -s "$PWD/src" installed'));
  const sandbox = await sandboxes.open();
  await sandbox.write('src/code', 'copy ');
  const read = 'tool; cat {absolute,round,installed}/code "$(cat .venv/lib/*/*/app.pth)/code" outward/file';
  assert.equal(await sh(sandbox, read), 'copy copy copy copy copy beside');
  assert.deepEqual(await touched(sandbox), ['src/code']);
});

test('an editable install outside the tree is redirected, or else refused', async (t) => {
  const dir = folder({ 'src/app/__init__.py': '' });
  const python = (files) => ({
    PATH: `${folder({ 'pyvenv.cfg': '', 'bin/x': '', ...files })}/bin:${process.env.PATH}`,
  });
  const finder = (name) => ({
    'lib/python3.11/site-packages/__editable___app_finder.py': `MAPPING = {'${name}': '${dir}/src/app'}`,
  });
  for (const files of [finder('app'), { 'lib/python3.11/site-packages/app.pth': `${dir}/src\n` }]) {
    const sandbox = await sandboxOf(t, dir, { fields: NONE, env: python(files) });
    assert.equal(sandbox.env.PYTHONPATH, `${sandbox.root}/src`);
  }
  await assert.rejects(sandboxOf(t, dir, { fields: NONE, env: python(finder('renamed')) }), /importing the original/);
});

test('a command or a build folder that names the original is refused', async (t) => {
  const dir = folder({ x: '' });
  await assert.rejects(sandboxOf(t, dir, { fields: { ...NONE, test: `cd ${dir} && make` } }), /names the original/);
  write(dir, { 'build/CMakeCache.txt': `CMAKE_HOME_DIRECTORY:INTERNAL=${dir}\n` });
  await assert.rejects(sandboxOf(t, dir, { fields: NONE }), /CMake build folder build/);
});
