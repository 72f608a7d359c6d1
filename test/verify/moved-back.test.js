import assert from 'node:assert/strict';
import test from 'node:test';
import { findProjects } from '../../src/dependencies/projects.ts';
import { movedBack } from '../../src/verify/moved-back.ts';
import { repository } from '../support/harness.js';
import { treeOf } from '../support/sandbox.js';

const manifest = (dependencies) => JSON.stringify({ dependencies });
const change = (before, after) => {
  const state = (dependencies) => ({ mode: '100644', content: Buffer.from(manifest(dependencies)) });
  return [{ path: 'package.json', before: state(before), after: state(after) }];
};

test('a patch moves a package back when it goes against the branch, to whichever version', async () => {
  const now = { up: '^10.0.0', added: '1.0.0', still: '3.0.0' };
  const { tree } = await treeOf(repository({ 'package.json': manifest(now) }));
  const projects = await findProjects(tree, '.');
  const branch = change({ up: '^9.0.5', still: '3.0.0' }, now);
  const namesFor = (more) => movedBack(projects, tree, branch, change(now, { ...now, ...more }));
  assert.deepEqual(await namesFor({ up: '9.0.4' }), ['up']);
  assert.deepEqual(await namesFor({ added: undefined }), ['added']);
  assert.deepEqual(await namesFor({ up: '^10.0.1', still: '2.0.0' }), []);
});
