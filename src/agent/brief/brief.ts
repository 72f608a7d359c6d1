import { failureText } from '../../suite/failure-text.ts';
import type { SuiteRun } from '../../suite/suite-run.ts';
import type { Task } from '../../task/task.ts';
import type { Tree } from '../../workspace/tree.ts';

export interface BriefInput {
  task: Task;
  tree: Tree;
  run: SuiteRun;
  /** The task's prompt, with its `!` lines run. */
  promptText: string;
  maxBytes: number;
  /** The last commit on which the task passed. */
  lastGreen?: string;
  isProtected(path: string): boolean;
}

/** The first user message. */
export async function writeBrief({ task, run, promptText, maxBytes }: BriefInput): Promise<string> {
  return [`Make \`${task.test}\` pass.`, promptText, failureText(run, maxBytes / 4)].filter(Boolean).join('\n\n');
}
