import { chmodSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { type Change, MODES, PatchError } from './change.ts';
import { changesOfPatch, writeState } from './patch.ts';

/** Applies every patch to the user's trees, or rejects and applies none. */
export async function applyPatches(patches: readonly { root: string; patch: Buffer }[]): Promise<void> {
  const changes: Change[] = [];
  for (const root of new Set(patches.map((each) => each.root))) {
    // Two tasks that met the same bug may well have made the same patch.
    const distinct = new Set(patches.filter((each) => each.root === root).map((each) => each.patch.toString('latin1')));
    const joined = Buffer.from([...distinct].join(''), 'latin1');
    for (const change of await changesOfPatch(root, joined))
      changes.push({ ...change, path: path.join(root, change.path) });
  }
  write(changes);
}

/** New content goes beside its file first, so a full disk harms nothing. Synchronous, so no signal splits it. */
function write(changes: readonly Change[]): void {
  const deleted = changes.filter((change) => !change.after).map((change) => change.path);
  const staged: { temporary: string; file: string }[] = [];
  try {
    for (const { path: file, before, after } of changes) {
      if (!after) continue;
      const folder = nearestFolder(file, deleted);
      const existing = folder === path.dirname(file) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
      if (existing && !before) throw new PatchError(`${file} is in the way.`);
      const temporary = path.join(folder, `.agent-run-${process.pid}-${staged.length}`);
      staged.push({ temporary, file });
      writeState(temporary, after);
      if (existing && before?.mode === after.mode && after.mode !== MODES.link) chmodSync(temporary, existing.mode);
    }
    for (const file of deleted) rmSync(file);
    for (const { temporary, file } of staged) {
      mkdirSync(path.dirname(file), { recursive: true });
      renameSync(temporary, file);
    }
  } finally {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
  }
}

function nearestFolder(file: string, deleted: readonly string[]): string {
  const parent = path.dirname(file);
  if (!existsSync(parent) || deleted.includes(parent)) return nearestFolder(parent, deleted);
  if (!lstatSync(parent).isDirectory()) throw new PatchError(`${parent} is in the way.`);
  return parent;
}
