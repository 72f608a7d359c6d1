import { linkSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin, lineage } from './paths.ts';
import { childPath, walk } from './walk.ts';

/**
 * Puts into `to` the regular files of `from` that are at or below the `paths`, with their times. A sandbox wrote
 * `from` and saw it at `seenAt`, so no link in it is followed. Says whether there were any.
 */
export async function linkFiles(paths: readonly string[], seenAt: string, from: string, to: string): Promise<boolean> {
  const wanted = new Set(paths.filter((path) => isWithin(seenAt, path)).map((path) => relative(seenAt, path)));
  const approaches = new Set([...wanted].flatMap(lineage));
  let count = 0;
  await walk(from, (folder, entries) => {
    const isWhole = wanted.has('') || lineage(folder || '.').some((each) => wanted.has(each));
    const chosen = entries.filter(({ name }) => isWhole || approaches.has(childPath(folder, name)));
    const files = chosen.filter((entry) => entry.isFile());
    // An empty folder counts: Gradle takes a cache entry that has lost one for corrupt.
    if (isWhole || files.length > 0) mkdirSync(join(to, folder), { recursive: true });
    for (const { name } of files) linkSync(join(from, folder, name), join(to, folder, name));
    count += files.length;
    return chosen;
  });
  return count > 0;
}
