import type { TaskFields } from './schema.ts';

/** The runner's own variables. Only `cli/` and `action/` read them from the process. */
export type Environment = Readonly<Record<string, string | undefined>>;

type Fields = Required<TaskFields>;
type WithDefaults<Section, Key extends keyof Section> = Section & Required<Pick<Section, Key>>;
type WithoutDefault = 'repeat' | 'review' | 'price';

export type Service = Fields['services'][number];
export type Check = Fields['checks'][number];
export type McpServer = WithDefaults<Fields['mcpServers'][string], 'args' | 'env' | 'headers'>;
export type Price = Fields['price'];
export type PermissionMode = Task['permissions']['mode'];

/**
 * The keys of `schema.ts`, with their defaults filled in and the flags applied. It is plain JSON. Times are in
 * milliseconds, and globs are relative to `workdir`. An unset `review` is `always`, but lets `verify` do without a key.
 */
export interface Task extends Omit<Fields, WithoutDefault | 'tools'>, Pick<TaskFields, WithoutDefault> {
  /** The task file's real path; absent for `--test`. */
  file?: string;
  /** The real path of the tree that is copied: the git root that holds `workdir`, or else the project's folder. */
  root: string;
  /** Where commands run, relative to `root`; `.` for the root itself. */
  workdir: string;
  /** Empty for a task that has only checks. */
  test: string;
  reviewer: string;
  permissions: Required<Fields['permissions']>;
  tools: {
    core?: string[];
    exclude: string[];
    enable: string[];
    shell: { enableInteractiveShell: boolean };
    web: { hosts: string[] };
  };
  mcpServers: Record<string, McpServer>;
  limits: Required<Fields['limits']>;
  /** The user chose `limits.cost`, so it is an error if it cannot be held. */
  hasCostLimit?: boolean;
  /** The change under repair is everything since the merge base with `ref`. `description` is its author's, and untrusted. */
  base?: { ref: string; description?: string };
}

/** Every command that must pass, and whose findings the model sees. */
export function commandsOf({ test, checks }: Task): string[] {
  return [test, ...checks.map(({ run }) => run)].filter(Boolean);
}

export type ModelChoice = Pick<Task, 'model' | 'classifier' | 'price'>;

/** Whether a process in one sandbox could answer, or block the port of, a test in another. */
export function sharesNetwork({ network, sandbox }: Task): boolean {
  return network || sandbox === 'none';
}

/** Whether nothing outside a sandbox can reach its tests, not even a database behind a forwarded port. */
export function isSealed(task: Task): boolean {
  return !sharesNetwork(task) && task.ports.length === 0;
}
