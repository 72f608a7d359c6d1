import { chmodSync, linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { lineage } from './paths.ts';
import { statsOf } from './walk.ts';

/** How a copy differs from the folder that it is made of: each relative path is gone (null) or has this content. */
export type Mask = Map<string, string | Uint8Array | null>;

/** Writes the mask's files into a folder that has none of them. */
export function writeMaskFiles(mask: Mask, folder: string): void {
  for (const [path, content] of mask) {
    if (content === null) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { flag: 'wx' });
  }
}

/** Writes the mask as an overlay layer to go above `source`. There, device 0:0 stands for a deleted path. */
export async function writeMaskLayer(mask: Mask, layer: string, source: string | undefined): Promise<void> {
  mkdirSync(layer, { recursive: true });
  writeMaskFiles(mask, layer);
  if (source === undefined) return;
  const isFolder = (path: string): boolean => statsOf(join(source, path))?.isDirectory() === true;
  const isCovered = (path: string): boolean => lineage(dirname(path)).some((folder) => mask.get(folder) === null);
  const gone = [...mask.keys()].filter((path) => mask.get(path) === null && !isCovered(path));
  const whiteouts = gone.filter((path) => lineage(dirname(path)).every(isFolder)).map((path) => join(layer, path));
  for (const path of whiteouts) mkdirSync(dirname(path), { recursive: true });
  const [first, ...others] = whiteouts;
  if (first === undefined) return;
  await execa('mknod', [first, 'c', '0', '0'], { stdin: 'ignore', stdout: 'ignore' });
  for (const path of others) linkSync(first, path);
  // The topmost layer that has a folder decides its mode.
  for (const folder of new Set(gone.flatMap((path) => lineage(dirname(path))))) {
    const stats = statsOf(join(source, folder));
    if (stats && statsOf(join(layer, folder))) chmodSync(join(layer, folder), stats.mode);
  }
}
