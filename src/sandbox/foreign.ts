// A sandbox knows one user and one group. In an overlay it cannot write to what belongs to any other.
import { accessSync, constants, existsSync, mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin, lineage } from '../workspace/paths.ts';
import { copyExcept } from '../workspace/plain-copier.ts';
import type { Volume } from '../workspace/volumes.ts';
import { statsOf } from '../workspace/walk.ts';

const OVERFLOW = /EOVERFLOW|value too large for (defined )?data type/i;
const REFUSED = new RegExp(`${OVERFLOW.source}|EACCES|permission denied`, 'i');
/** An absolute path, or any in quotes. */
const PATH = /(?<=['"‘])[^\s'"’:]+(?=['"’])|(?<![\w.])\/[^\s'"`:]+/g;

export function isForeign(path: string): boolean {
  const stats = statsOf(path);
  return stats !== undefined && (stats.uid !== process.getuid!() || stats.gid !== process.getgid!());
}

/** The volumes in which a command that ran in `cwd` was refused a write that the user may make outside. */
export function refusing(volumes: readonly Volume[], output: string, cwd: string): Volume[] {
  const lines = output.split('\n').filter((line) => REFUSED.test(line));
  const names = lines.flatMap((line) => line.match(PATH) ?? []).slice(0, 100);
  const paths = names.map((name) => resolve(cwd, name));
  const overlaid = volumes.filter(({ source, kind }) => source && kind !== 'read-only');
  const named = overlaid.filter((volume) =>
    paths.some((path) => {
      const present = lineage(path).filter((each) => isWithin(volume.path, each) && existsSync(each));
      return present.some(isForeign) && isWritable(present[0]!);
    }),
  );
  return named.length > 0 || !OVERFLOW.test(output) ? named : overlaid.filter(({ source }) => isForeign(source!));
}

/** A copy of the volume's source that is the user's own, somewhere in `folder`. */
export async function ownCopy({ source, mask, frozen }: Volume, folder: string, signal: AbortSignal): Promise<string> {
  const to = mkdtempSync(join(folder, 'own-'));
  await copyExcept(new Set([...(mask?.keys() ?? []), ...(frozen?.superseded() ?? [])]), { from: source!, to }, signal);
  return to;
}

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
