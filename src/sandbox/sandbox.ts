export interface SpawnOptions {
  /** Absolute, or relative to the sandbox's `root`. The default is the task's `workdir`. */
  cwd?: string;
  /** Added to the sandbox's own variables. */
  env?: Readonly<Record<string, string>>;
  /** Standard input: these bytes, or `open` for `Job.write`. It is closed by default. */
  input?: Uint8Array | 'open';
  /** Milliseconds, after which the job and all that it started are killed. */
  timeout?: number;
  /** Kills the job likewise; `exited` then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Output goes on arriving after `exited` for as long as background processes write it. */
  onStdout?: (chunk: Buffer) => void;
  onStderr?: (chunk: Buffer) => void;
}

export interface Exit {
  /** As a shell reports it: 128 + n after signal n. */
  code: number;
  timedOut: boolean;
}

/** One bash command line. Process ids are those that commands in the sandbox see. */
export interface Job {
  pid: Promise<number>;
  /** Settles once the command has ended and its output is delivered. It does not wait for background processes. */
  exited: Promise<Exit>;
  write: (input: string) => void;
  /** The ids of the living processes that this job started, however they detached. */
  processes: () => Promise<number[]>;
  /** Ends all of those. */
  kill: () => Promise<void>;
}

/** A private copy of the tree, and the only way to run commands in it or touch its files. */
export interface Sandbox {
  /** Where commands see the tree: its original path, except with `sandbox: none`. */
  readonly root: string;
  /** A writable folder outside the tree, for the runner's helper files. */
  readonly scratch: string;
  /** The variables that every command gets. */
  readonly env: Readonly<Record<string, string>>;
  spawn: (command: string, options?: SpawnOptions) => Job;
  /** Paths are absolute or relative to `root`. Rejects for what is no readable regular file, or is over `maxBytes`. */
  read: (path: string, maxBytes?: number) => Promise<Buffer>;
  /** Makes missing folders, and keeps the mode of a file that exists. */
  write: (path: string, content: Uint8Array | string) => Promise<void>;
  /**
   * Every file or link under `root`, outside `.git`, that was written, made or deleted since the sandbox opened,
   * even if it now is as it was. Each relative path maps to a stamp that changes whenever the file does.
   */
  touched: () => Promise<Map<string, string>>;
  /** Ends every process and discards the copy. Never rejects; may be called twice. */
  close: () => Promise<void>;
}

/** Files from which copies start. */
export interface Layer {
  /** A fresh sandbox on a clean copy. Rejects with the cure when none can start. */
  open: () => Promise<Sandbox>;
  /** One in which git calls the user's uncommitted work unchanged, so that undoing an edit loses none of it. */
  openToEdit: () => Promise<Sandbox>;
  /** Gives `prepare` a sandbox that may install things. What it leaves is a new layer, and this one stays as it is. */
  extend: (prepare: (sandbox: Sandbox) => Promise<void>, options: { network: boolean }) => Promise<Layer>;
}

/** The source of one task's sandboxes. Its own layer is the user's tree, and what `setUp` left. */
export interface Sandboxes extends Layer {
  /** What commands can and cannot reach, in a sentence or two, for the model and the classifier. */
  readonly facts: string;
  readonly hostPath: string;
  /** The host's variables and the tree's files that are kept out, by name. */
  readonly withheld: { variables: string[]; files: string[] };
  /** Gives `prepare` a sandbox with network, unless a task of the same site has. What it left is the base of every later copy. */
  setUp: <Value>(prepare: (sandbox: Sandbox) => Promise<Value>) => Promise<Value>;
  /**
   * Has later copies made in full, with the tree, /tmp and the home folder on one mount, or as usual again. That is slower,
   * and lets anything be renamed. False if it changes nothing.
   */
  join: (isJoined: boolean) => boolean;
  /** If a failed command's output shows that the way of copying was in its way, changes that for later copies. */
  adaptTo: (output: string) => Promise<boolean>;
  /** Closes a sandbox, and gives the layer that it came from with what it wrote at or below these absolute paths. */
  keepFrom: (sandbox: Sandbox, paths: readonly string[]) => Promise<Layer | undefined>;
  /** Closes all that are open. Their site stays. Never rejects. */
  dispose: () => Promise<void>;
}
