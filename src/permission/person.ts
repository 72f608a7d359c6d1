import type { PermissionMode } from '../task/task.ts';

export interface PendingCall {
  tool: string;
  /** The command, the paths or the arguments. Two calls are the same call when tool, subject and folder are. */
  subject: string;
  /** Further arguments to show, such as the text of an edit. */
  args: Record<string, unknown>;
  /** Why the rules and the classifier left it open. */
  reason: string;
  /** The allow rules that would have settled it, where some would. */
  rules?: string[];
}

/** Someone at the terminal. Both methods reject with the signal's reason when it ends the wait. */
export interface Person {
  /** One question for all the open calls of a turn. The answer is for each in order, with the mode to go on in. */
  approve: (request: {
    task: string;
    mode: PermissionMode;
    calls: PendingCall[];
    signal?: AbortSignal;
  }) => Promise<{ allowed: boolean[]; mode: PermissionMode }>;
  answer: (task: string, question: string, signal?: AbortSignal) => Promise<string>;
}
