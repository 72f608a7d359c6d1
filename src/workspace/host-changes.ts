import { fstatSync } from 'node:fs';
import { otherRunsResults } from './results-folders.ts';
import type { Survey } from './survey.ts';
import { childPath, statsOf, walk } from './walk.ts';

/** What editors, file managers, and test runs on the host write as they go. */
const NOISE = new RegExp(
  [
    /^\.(git|idea|vscode|DS_Store|cache|vite|vite-temp|turbo|nyc_output|eslintcache|coverage|\w+_cache)$/,
    /^(__pycache__|4913|#.*#|\.#.*)$/,
    /(\.(log|out|sw[a-p]|tmp|pid|tsbuildinfo)|~)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/**
 * The paths under `root` that changed after `since`, by ctime, which no program can set back. In a folder that the
 * survey listed, a deleted file is named; in a dependency, the folder that lost it is.
 */
export async function changesSince(
  root: string,
  since: number,
  survey: Survey,
  isHidden: (path: string) => boolean,
): Promise<string[]> {
  const changed: string[] = [];
  const ownOutput = [1, 2].map((fd) => fstatSync(fd)).filter((stats) => stats.isFile());
  const isNewer = (path: string): boolean => {
    const stats = statsOf(`${root}/${path}`);
    if (!stats || ownOutput.some(({ dev, ino }) => stats.dev === dev && stats.ino === ino)) return false;
    // pnpm shares files between projects, and each new link to one moves its ctime.
    return (!stats.isDirectory() && stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs) > since;
  };
  await walk(root, (folder, entries) => {
    const pathOf = (name: string): string => childPath(folder, name);
    const names = entries.map(({ name }) => name);
    const results = otherRunsResults(root, folder, names);
    if (results.includes(folder)) return [];
    const matters = (name: string): boolean =>
      !NOISE.test(name) && !isHidden(pathOf(name)) && !results.includes(pathOf(name));
    if (isNewer(folder)) {
      const [before, now] = [survey.folders.get(folder), new Set(names)];
      if (before) changed.push(...before.filter((name) => !now.has(name) && matters(name)).map(pathOf));
      else if (isDependency(folder, survey) && !names.map(pathOf).some(isNewer)) changed.push(folder);
    }
    const watched = entries.filter(({ name }) => matters(name));
    for (const entry of watched)
      if (!entry.isDirectory() && isNewer(pathOf(entry.name))) changed.push(pathOf(entry.name));
    return watched;
  });
  return changed.sort();
}

/** Whether a folder that the survey did not enter was there at the time, and so is no new, empty one. */
function isDependency(folder: string, survey: Survey): boolean {
  const slash = folder.lastIndexOf('/');
  const parent = folder.slice(0, Math.max(slash, 0));
  return survey.folders.get(parent)?.includes(folder.slice(slash + 1)) ?? isDependency(parent, survey);
}
