import type { Stats } from 'node:fs';

/** One thing to put at `path` in a sandbox's file system. */
export type Mount =
  | { kind: 'read-only' | 'writable' | 'link'; path: string; source: string }
  | { kind: 'empty'; path: string }
  /** `layers` go from the bottom up. Without `upper`, what is written stays in memory. */
  | { kind: 'overlay'; path: string; layers: string[]; upper?: { folder: string; work: string } };

/** One sandbox's own version of the volumes. */
export interface Copy {
  mounts: Mount[];
  /** See `Sandbox.touched`. `view` is a host path that shows the tree as the sandbox sees it. */
  touched(view: string): Promise<Map<string, string>>;
  /** Makes this copy, as it now is, the base of every later one. */
  keep(view: string): Promise<void>;
}

/** Makes a copy, whose files all go in `folder`. */
export type Copier = (folder: string, forSetup: boolean) => Promise<Copy>;

export const DELETED = 'deleted';

export function stampOf({ ino, size, mode, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mode}:${ctimeMs}`;
}
