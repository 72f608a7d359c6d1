import { existsSync } from 'node:fs';
import type { Survey } from './survey.ts';
import { childPath, statsOf, walk } from './walk.ts';

/** What editors, file managers, and test runs on the host write as they go. */
const NOISE = new RegExp(
  [
    /^\.(git|idea|vscode|DS_Store|cache|vite|vite-temp|turbo|nyc_output|eslintcache|coverage|\w+_cache)$/,
    /^(__pycache__|nohup\.out|4913|#.*#|\.#.*)$/,
    /(\.(log|sw[a-p]|tmp|pid|tsbuildinfo)|~)$/,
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
  const isNewer = (path: string): boolean => (statsOf(`${root}/${path}`)?.ctimeMs ?? Infinity) > since;
  await walk(root, (folder, entries) => {
    const matters = (name: string): boolean => !NOISE.test(name) && !isHidden(childPath(folder, name));
    if (isNewer(folder)) {
      const before = survey.folders.get(folder);
      if (!before && isResults(`${root}/${folder}`)) return [];
      const now = new Set(entries.map(({ name }) => name));
      const gone = before?.filter((name) => !now.has(name) && matters(name)) ?? [];
      changed.push(...gone.map((name) => childPath(folder, name)));
      const explained = entries.some(({ name }) => isNewer(childPath(folder, name)));
      if (!before && !explained && isDependency(folder, survey)) changed.push(folder);
    }
    const watched = entries.filter(({ name }) => matters(name));
    for (const entry of watched) {
      const path = childPath(folder, entry.name);
      if (!entry.isDirectory() && !entry.name.includes('\ufffd') && isNewer(path)) changed.push(path);
    }
    return watched;
  });
  return changed.sort();
}

/** The output folder of another run. */
function isResults(folder: string): boolean {
  return existsSync(`${folder}/events.jsonl`);
}

/** Whether a folder that the survey did not enter was there at the time, and so is no new, empty one. */
function isDependency(folder: string, survey: Survey): boolean {
  const slash = folder.lastIndexOf('/');
  const parent = folder.slice(0, Math.max(slash, 0));
  return survey.folders.get(parent)?.includes(folder.slice(slash + 1)) ?? isDependency(parent, survey);
}
