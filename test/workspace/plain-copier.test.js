import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { plainCopier } from '../../src/workspace/plain-copier.ts';
import { folder, read, write } from '../support/harness.js';

test("what is kept of a copy takes the place of the tree's links, and is not written through them", async () => {
  const [source, outside] = [folder(), write(folder(), { file: 'theirs' })];
  fs.symlinkSync(`${outside}/file`, `${source}/file`);
  fs.symlinkSync(outside, `${source}/target`);
  const copier = plainCopier([{ kind: 'tree', path: '/tree', source }], { signal: new AbortController().signal });

  const first = await copier(folder(), false);
  for (const name of ['file', 'target']) fs.rmSync(`${first.mounts[0].source}/${name}`);
  write(first.mounts[0].source, { file: 'built', 'target/file': 'built' });
  const kept = await first.keepOnly(['/tree/file', '/tree/target'], folder());
  const next = await kept(folder(), false).finally(() => assert.equal(read(outside, 'file'), 'theirs'));
  const root = next.mounts[0].source;
  assert.deepEqual([read(root, 'file'), read(root, 'target/file')], ['built', 'built']);
});
