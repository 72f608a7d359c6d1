import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import * as fc from 'fast-check';
import { applyChanges, combinePatches } from '../../src/workspace/apply.ts';
import { differs, MODES, stateOf } from '../../src/workspace/change.ts';
import { changesOfPatches, makePatch, writeState } from '../../src/workspace/patch.ts';
import { folder, read, write } from '../support/harness.js';

const applyPatches = async (patches) =>
  applyChanges(
    await combinePatches(patches),
    patches.map(({ root }) => root),
  );

const NAMES = ['a.js', 'deep/er/b', 'with space.txt', 'ü"\\\t合.md', '-dash'];
const file = (text) => ({ mode: MODES.file, content: Buffer.from(text) });
const lines = fc.array(fc.constantFrom('a\n', 'b\r\n', ' \n', 'c', '--- x\n', '\xe9\n', '\0'), { maxLength: 6 });
const state = fc.oneof(
  fc.constant(undefined),
  fc.constant({ mode: MODES.link, content: Buffer.from('target') }),
  fc.record({
    mode: fc.constantFrom(MODES.file, MODES.executable),
    content: lines.map((each) => Buffer.from(each.join(''), 'latin1')),
  }),
);

test('any change survives the trip through a patch into a tree', async () => {
  const sides = fc.array(fc.tuple(state, state), { minLength: NAMES.length, maxLength: NAMES.length });
  const property = fc.property(sides, async (pairs) => {
    const root = folder();
    const changes = pairs.map(([before, after], index) => ({ path: NAMES[index], before, after })).filter(differs);
    fc.pre(changes.length > 0);
    for (const change of changes) if (change.before) writeState(path.join(root, change.path), change.before);
    await applyPatches([{ root, patch: await makePatch(root, changes) }]);
    for (const { path: name, after } of changes) assert.ok(!differs({ before: stateOf(root, name), after }), name);
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
});

test('a patch cannot lead out of the tree, or into .git', async () => {
  const [root, outside] = [folder(), folder()];
  fs.symlinkSync(outside, path.join(root, 'link'));
  for (const name of ['../escape', '.git/hooks/pre-commit', 'link/file']) {
    const patch = Buffer.from(
      `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+x\n`,
    );
    await assert.rejects(applyPatches([{ root, patch }]), /invalid path|in the way/);
  }
  assert.deepEqual([fs.readdirSync(outside), fs.readdirSync(root)], [[], ['link']]);
});

test("a conflict with the user's own edit applies nothing, in any tree", async () => {
  const [sound, edited] = [write(folder(), { a: 'old\n' }), write(folder(), { a: 'mine\n' })];
  const patch = await makePatch(sound, [{ path: 'a', before: file('old\n'), after: file('new\n') }]);
  await assert.rejects(
    applyPatches([
      { root: sound, patch },
      { root: edited, patch },
    ]),
    /does not apply/,
  );
  assert.deepEqual([read(sound, 'a'), read(edited, 'a')], ['old\n', 'mine\n']);

  fs.chmodSync(path.join(sound, 'a'), 0o600);
  await applyPatches([{ root: sound, patch }]);
  assert.equal(fs.statSync(path.join(sound, 'a')).mode & 0o777, 0o600);
});

test('two patches that cannot both hold apply nothing, and two that can are merged', async () => {
  const text = Array.from({ length: 12 }, (_, index) => `line ${index}\n`).join('');
  const root = write(folder(), { a: text, 'inner/a': text });
  const change = (name, from, to) => ({ path: name, before: file(text), after: file(text.replace(from, to)) });
  const patchOf = async (changes, at = root) => ({ root: at, patch: await makePatch(at, changes) });
  const top = await patchOf([change('a', 'line 0', 'top')]);
  const make = (content) => patchOf([{ path: 'new', after: file(content) }]);
  const rename = await patchOf([
    { path: 'a', before: file(text) },
    { path: 'b', after: file(text) },
  ]);
  const nested = [patchOf([change('inner/a', 'line 0', 'x')]), patchOf([change('a', 'line 0', 'y')], `${root}/inner`)];

  await assert.rejects(applyPatches([top, await make('one'), await make('two')]), /new: already exists/);
  await assert.rejects(applyPatches([rename, top]), /a: No such file/);
  await assert.rejects(applyPatches(await Promise.all(nested)), /in different ways/);
  assert.deepEqual([fs.readdirSync(root), read(root, 'a'), read(root, 'inner/a')], [['a', 'inner'], text, text]);

  await applyPatches([top, top, await patchOf([change('a', 'line 11', 'end')]), rename]);
  assert.deepEqual(fs.readdirSync(root), ['b', 'inner']);
  assert.equal(read(root, 'b'), text.replace('line 0', 'top').replace('line 11', 'end'));
});

test('a patch past the limit is refused', async () => {
  await assert.rejects(changesOfPatches({ root: folder() }, [Buffer.alloc(50_000_001)]), /past the limit/);
});

test(
  'as root, files keep their owner, and new ones get that of their folder',
  { skip: process.getuid() !== 0 },
  async () => {
    const root = write(folder(), { a: 'old\n' });
    fs.chownSync(root, 1234, 1234);
    fs.chownSync(`${root}/a`, 4321, 4321);
    const changes = [
      { path: 'a', before: file('old\n'), after: file('new\n') },
      { path: 'new/b', after: file('') },
    ];
    await applyPatches([{ root, patch: await makePatch(root, changes) }]);
    assert.deepEqual(
      ['a', 'new', 'new/b'].map((name) => fs.statSync(`${root}/${name}`).uid),
      [4321, 1234, 1234],
    );
  },
);
