import { childPath, statsOf, walk } from './walk.ts';

/** One thing to put at `path` in a sandbox's file system. */
export type Mount =
  | { kind: 'read-only' | 'writable' | 'link'; path: string; source: string }
  | { kind: 'empty'; path: string }
  /** `layers` go from the bottom up. */
  | { kind: 'overlay'; path: string; layers: string[]; upper: { folder: string; work: string } };

/** One sandbox's own version of the volumes. */
export interface Copy {
  mounts: Mount[];
  /** See `Sandbox.touched`. `view` is a host path that shows the tree as the sandbox sees it. */
  touched: (view: string) => Promise<Map<string, string>>;
  /** Shuts out what has appeared in the user's folders since the last call. Real copies need none. */
  refresh?: () => void;
  /** Gives the copier whose copies start as this one now is. */
  keep: (view: string) => Copier | Promise<Copier>;
  /** Gives the copier whose copies start as this one did, but for these absolute paths. Their files go in `folder`. */
  keepOnly: (paths: readonly string[], folder: string) => Promise<Copier>;
}

/** Makes a copy, whose files all go in `folder`. */
export type Copier = (folder: string, forSetup: boolean) => Copy | Promise<Copy>;

export const DELETED = 'deleted';

/** A stamp for each file and link under `root`, outside `.git`. `visit` sees each folder on the way. */
export async function stampsIn(root: string, visit?: (folder: string) => void): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  await walk(root, (folder, entries) => {
    visit?.(folder);
    const watched = entries.filter(({ name }) => name !== '.git');
    for (const entry of watched.filter((each) => each.isFile() || each.isSymbolicLink())) {
      const path = childPath(folder, entry.name);
      const stats = statsOf(`${root}/${path}`);
      stamps.set(path, stats ? `${stats.ino}:${stats.size}:${stats.mode}:${stats.ctimeMs}` : 'unreadable');
    }
    return watched;
  });
  return stamps;
}

/** Gives what has changed under `root` since this call, as `Copy.touched` does. */
export async function watchChanges(root: string): Promise<() => Promise<Map<string, string>>> {
  const clean = await stampsIn(root);
  return async () => {
    const now = await stampsIn(root);
    const changes = new Map([...now].filter(([path, stamp]) => clean.get(path) !== stamp));
    for (const path of clean.keys()) if (!now.has(path)) changes.set(path, DELETED);
    return changes;
  };
}
