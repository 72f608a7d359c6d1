import { accessSync, chmodSync, constants, existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { type Change, differs, MODES, PatchError } from './change.ts';
import { changesOfPatches, writeState } from './patch.ts';

/** Applies every patch to the user's trees, or rejects and applies none. */
export async function applyPatches(patches: readonly { root: string; patch: Buffer }[]): Promise<void> {
  const changes = new Map<string, Change>();
  for (const root of new Set(patches.map((each) => each.root))) {
    const own = patches.filter((each) => each.root === root).map((each) => each.patch);
    // Two tasks that met the same bug may well have made the same patch.
    const distinct = own.filter((patch, index) => own.findIndex((other) => other.equals(patch)) === index);
    for (const change of await changesOfPatches(root, distinct)) {
      const file = path.join(root, change.path);
      // One tree may hold another, as a submodule.
      const earlier = changes.get(file);
      if (earlier && differs({ ...change, before: earlier.after })) {
        throw new PatchError(`Two patches change ${file} in different ways.`);
      }
      changes.set(file, { ...change, path: file });
    }
  }
  write([...changes.values()]);
}

/** New content goes beside its file first, so a full disk harms nothing. Synchronous, so no signal splits it. */
function write(changes: readonly Change[]): void {
  const deleted = changes.filter((change) => !change.after).map((change) => change.path);
  for (const file of deleted) accessSync(path.dirname(file), constants.W_OK);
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
