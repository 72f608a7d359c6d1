import type { Environment, Task } from '../task/task.ts';
import type { Mask } from '../workspace/mask.ts';
import type { Relocation } from '../workspace/relocate.ts';

type Variables = Record<string, string>;

/** What a language's tools need in order to work in a copy. Each ecosystem may give one. */
export interface Hosting extends Relocation {
  /** For every command. The task's own variables beat them. */
  variables?(network: boolean): Variables;
  /** The files of the private home folder, with what it adds to them. */
  settings?(settings: Mask, task: Task, env: Environment, home: string): Mask;
  /** With no sandbox, the variables that keep the host's `toolchains` from loading code from `roots` and not their copy. */
  redirect?(given: Variables, toolchains: readonly string[], roots: readonly string[]): Variables;
}
