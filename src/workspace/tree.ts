import type { FileState } from './change.ts';
import type { Git } from './git.ts';
import type { Snapshot } from './snapshot.ts';

/** The user's tree as it stood at the start. Paths are relative to `root`, with forward slashes. */
export interface Tree {
  /** Where the user has it, and sandboxes show it. What is there now may differ, so read it through this interface. */
  readonly root: string;
  readonly snapshot: Snapshot;
  /** Absent outside git, and before the first commit. */
  readonly head: string | undefined;
  /** Files and folders that no sandbox sees and no patch may touch: task files, results and untracked credentials. */
  readonly hidden: readonly string[];
  /** Those of `hidden` that are credential files, which `passFiles` would let in. */
  readonly credentials: readonly string[];
  /** Folders with a `.git` of their own; the root is the empty string. */
  readonly repositories: readonly string[];
  readonly virtualenvs: readonly string[];
  isHidden: (path: string) => boolean;
  /** Tracked files, and untracked ones that are not ignored; none hidden. */
  readonly files: readonly string[];
  /** Undefined unless it is a regular file, really inside the tree, not hidden and within `maxBytes`. */
  read: (path: string, maxBytes?: number) => Promise<Buffer | undefined>;
  /** A file or link as a patch sees it. Undefined when it is missing or hidden. */
  stateOf: (path: string) => FileState | undefined;
  /** Those of the paths that are untracked and that the user's ignore rules match. They need not exist. */
  ignored: (paths: readonly string[]) => Promise<Set<string>>;
  /** The output of a git command that only reads; undefined when it fails, as it does outside git. */
  git: Git;
  /** Whether tracked files differ from `head`. Computed once. */
  hasUncommitted: () => Promise<boolean>;
  /** A hash of the content of `files`, equal for equal checkouts on any machine. */
  fingerprint: () => string;
  /** Whether anything has changed since the start in what was too large to copy, such as installed dependencies. */
  hasDrifted: () => Promise<boolean>;
}
