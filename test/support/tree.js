import { FILE_KINDS } from '../../src/run/file-kinds.ts';
import { openTree } from '../../src/workspace/open-tree.ts';
import { takeSnapshot } from '../../src/workspace/snapshot.ts';
import { folder } from './harness.js';

/** A task's tree as it now stands. Its snapshot goes when the test file ends. */
export async function treeNow(task, { hide, env }) {
  return openTree(task, await takeSnapshot(task.root, { hide, kinds: FILE_KINDS, env: { ...env, TMPDIR: folder() } }));
}
