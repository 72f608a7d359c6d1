import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { CANARY, folder, git, repository, treeOf, write } from '../support/sandbox.js';

test('files are tracked or not ignored, submodules included, and never hidden', async () => {
  const dir = repository({
    '.gitignore': '*.log\n',
    'é a.js': '',
    gone: '',
    'tasks/t.yaml': '',
    'node_modules/kept/x': '',
  });
  git(dir, 'submodule', 'add', '-q', repository({ inner: '', 'test.key': '', '.gitignore': 'built' }), 'sub');
  fs.rmSync(`${dir}/gone`);
  write(dir, { 'a.log': '', draft: '', '.env': '', 'sub/.env': '', 'sub/built': '', 'node_modules/kept/cert.pem': '' });
  const { tree } = await treeOf(dir, { hide: ['tasks/t.yaml', 'out', '../elsewhere'] });
  assert.deepEqual(tree.hidden, ['tasks/t.yaml', 'out', '.env', 'sub/.env']);
  assert.ok(tree.isHidden('out/a/b') && !tree.isHidden('outer'));
  assert.equal(tree.head, git(dir, 'rev-parse', 'HEAD').trim());
  assert.deepEqual(tree.files, [
    ...['.gitignore', '.gitmodules', 'draft', 'node_modules/kept/cert.pem', 'node_modules/kept/x'],
    ...['sub/.gitignore', 'sub/inner', 'sub/test.key', 'é a.js'],
  ]);
  fs.symlinkSync('tasks', `${dir}/link`);
  const asked = ['a.log', 'new/é.log', ':odd.log', 'draft', 'sub/built', 'sub/a.log', 'link/x'];
  assert.deepEqual([...(await tree.ignored(asked))], ['a.log', 'new/é.log', ':odd.log', 'sub/built']);
});

test('outside git, ignore rules still count', async () => {
  const { tree, env } = await treeOf(
    folder({ '.gitignore': 'dist', 'dist/x': '', 'node_modules/a/x': '', 'src/x': '' }),
  );
  assert.deepEqual(tree.files, ['.gitignore', 'src/x']);
  assert.deepEqual([tree.head, await tree.git(['status']), fs.readdirSync(env.TMPDIR)], [undefined, undefined, []]);
});

test('only plain, visible files of the tree are read', async () => {
  const dir = write(repository({ five: '12345', 'tasks/t.yaml': CANARY }), { '.env': CANARY });
  const outside = folder({ secret: CANARY });
  for (const [name, target] of Object.entries({ a: outside, b: '.env', c: 'tasks' }))
    fs.symlinkSync(target, `${dir}/${name}`);
  const { tree } = await treeOf(dir, { hide: ['tasks/t.yaml'] });
  assert.equal(String(await tree.read('five', 5)), '12345');
  assert.equal(await tree.read('five', 4), undefined);
  for (const path of [
    'a/secret',
    'b',
    'c/t.yaml',
    './.env',
    'tasks',
    '.git/config',
    `../..${outside}/secret`,
    'x\0',
    'five/x',
  ]) {
    assert.equal(await tree.read(path), undefined, path);
  }
});

test('the fingerprint follows content, not place or time', async () => {
  const of = async (files) => (await treeOf(folder(files))).tree.fingerprint();
  assert.equal(await of({ a: '1', b: '2' }), await of({ b: '2', a: '1', '.env': CANARY }));
  assert.notEqual(await of({ a: '1', b: '2' }), await of({ a: '12', b: '' }));
});

test('the tree is read as it stood, whatever the user does next', async () => {
  const dir = repository({ '.gitignore': 'dist', 'src/a': '1\n', 'src/b': 'b' });
  const { tree } = await treeOf(write(dir, { 'src/a': '2\n', 'dist/a': 'built' }));
  const fingerprint = tree.fingerprint();
  write(dir, { '.gitignore': 'src', 'src/a': '3\n', 'src/new': '', 'dist/a': 'rebuilt' });
  fs.rmSync(`${dir}/src/b`);
  git(dir, 'commit', '-qam', 'Go on');

  const texts = await Promise.all(['src/a', 'src/b', 'dist/a', 'src/new'].map((path) => tree.read(path)));
  assert.deepEqual(texts.map(String), ['2\n', 'b', 'built', 'undefined']);
  assert.deepEqual([String(tree.stateOf('src/a').content), tree.stateOf('src/new')], ['2\n', undefined]);
  assert.match(await tree.git(['diff-index', '-p', tree.head]), /^diff --git a\/src\/a[^]*\n-1\n\+2\n$/);
  assert.deepEqual([...(await tree.ignored(['src/x', 'dist/x']))], ['dist/x']);
  assert.deepEqual([tree.fingerprint(), await tree.hasUncommitted()], [fingerprint, true]);
  assert.equal(await tree.hasDrifted(), false);
});

test('a change in what is too large to copy is noticed', async () => {
  const big = Object.fromEntries(Array.from({ length: 2001 }, (_, n) => [`big/${n}`, '']));
  const dir = write(repository({ '.gitignore': 'node_modules\nbig' }), { ...big, 'node_modules/p/x': '1' });
  for (const change of [() => write(dir, { 'node_modules/p/x': '2' }), () => fs.rmSync(`${dir}/big/7`)]) {
    await setTimeout(20);
    const { tree } = await treeOf(dir);
    await setTimeout(20);
    assert.equal(await tree.hasDrifted(), false);
    change();
    assert.equal(await tree.hasDrifted(), true);
  }
});

test("git on the host runs none of the repository's programs, and leaves the index alone", async () => {
  const dir = repository({ a: '1' });
  const marks = folder();
  write(dir, { '.git/watch': `#!/bin/sh\ntouch ${marks}/ran\n`, a: '1' });
  git(dir, 'config', 'core.fsmonitor', `${dir}/.git/watch`);
  const index = fs.statSync(`${dir}/.git/index`).ctimeMs;
  const { tree } = await treeOf(dir);
  assert.deepEqual([await tree.git(['status', '--porcelain']), await tree.git(['diff'])], ['', '']);
  assert.deepEqual([fs.readdirSync(marks), fs.statSync(`${dir}/.git/index`).ctimeMs], [[], index]);
});

test("other runs' results are hidden, but committed samples are not", async () => {
  const results = (name) =>
    Object.fromEntries(
      ['.gitignore', 'summary.json', 'report.html', 'job/events.jsonl'].map((file) => [`${name}/${file}`, '']),
    );
  const dir = write(repository(results('sample')), { ...results('old'), ...results('shared'), 'shared/mine': '' });
  const { tree } = await treeOf(dir);
  assert.deepEqual(tree.hidden.toSorted(), ['old', 'shared/job', 'shared/report.html', 'shared/summary.json']);
  assert.ok(await tree.read('sample/job/events.jsonl'));
});
