import type { Environment, Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Volume } from '../workspace/volumes.ts';
import type { Hosting } from './hosting.ts';
import type { Pipes } from './pipes.ts';
import type { Supervisor } from './supervisor.ts';

/** The runner's own folder in a sandbox that has a file system of its own. */
export const RUNTIME = '/run/agent-run';

/** What a back end makes its sandboxes from. */
export interface Plan {
  task: Task;
  tree: Tree;
  /** The host's variables. */
  env: Environment;
  /** Absolute paths that no sandbox may see. */
  hide: string[];
  hosting: readonly Hosting[];
  /** The tree, then its git folders. */
  volumes: Volume[];
  /** The task's temporary folder. */
  folder: string;
  /** Aborted when the task ends, so that a slow copy or image download does not hold it up. */
  signal: AbortSignal;
  /** Adds a step to the task's clean-up. It must not reject. */
  onDispose: (step: () => Promise<void>) => void;
}

/** A running sandbox, as its back end sees it. */
export interface Box {
  root: string;
  scratch: string;
  env: Record<string, string>;
  supervisor: Supervisor;
  pipes: Pipes;
  /** Nothing had to be copied for it. */
  isLight?: boolean;
  touched: () => Promise<Map<string, string>>;
  /** See `Copy.refresh`. */
  refresh?: () => void;
  /** Where `output` shows a write refused for its folder's owner, gives later sandboxes a copy of that, and names it. */
  takeOver?: (output: string) => Promise<string[]>;
  /** Gives the back end whose sandboxes start with the files as they now are. */
  keep: () => Promise<Backend>;
  /** See `Copy.keepOnly`; for when nothing runs any more. Absent where each copy has another path, since build products hold their path. */
  keepOnly?: (paths: readonly string[], folder: string) => Promise<Backend>;
  /** Waits until nothing of the sandbox runs or is mounted. Never rejects. */
  close: () => Promise<void>;
}

export interface BoxOptions {
  /** Takes all its files. */
  folder: string;
  /** It may install things, and can be kept. */
  forSetup: boolean;
  network: boolean;
  /** It has the tree, /tmp and the home folder on one mount. */
  isJoined: boolean;
}

/** Starts a sandbox. */
export type Backend = (options: BoxOptions) => Promise<Box>;
