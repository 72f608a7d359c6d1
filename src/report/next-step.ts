// What the reader is to do about a task, and the commands that do it.
import { folderOf } from '../task/folder-name.ts';
import type { Result, RunInfo } from '../transcript/format.ts';
import { awaitsReading } from '../transcript/result.ts';
import { hasSoundPatch, hasVerifiedPatch, patchName, type Verdict } from '../transcript/verdict.ts';
import { shellWord } from './text.ts';

export const TO_ALLOW = "To allow what was denied, put this in the task, in place of the same key's value:";

const WITH_PATCH: Partial<Record<Verdict, string>> = {
  fixed: 'Apply the patch',
  partial: 'The patch mends only a part, and the rest is still red. To take that part, apply it',
  proposed: 'The decision is yours. If you agree, apply the proposal',
  'needs-human': 'The runner could not clear this patch. Read it, and if you agree, apply it',
};

/** `folder` is the results folder as seen from the repository's root. */
export function nextStep(
  result: Result,
  folder: string,
  run?: RunInfo,
): { advice: string; command?: string } | undefined {
  if (awaitsApplying(result, run) || awaitsReading(result))
    return { advice: `${WITH_PATCH[result.verdict]} at the repository's root:`, command: applyCommand(folder, result) };
  if (result.verdict !== 'needs-human') return undefined;
  const advice = result.question
    ? "The question is the model's. Answer it in the task's `prompt`, or run again with `--ask`."
    : "That is the model's claim, which nothing has checked. If it is right, make the change yourself. If not, say why in the task's `prompt` and run again.";
  return { advice };
}

export function patchTitle(result: Result): string {
  if (result.verdict === 'proposed') return 'Proposal, for you to decide';
  if (awaitsReading(result)) return 'Patch, for you to review';
  return hasVerifiedPatch(result.verdict) ? 'Patch' : 'Attempt, not to be merged';
}

/** Whether there is a sound patch for the reader's project that `--apply` has not put in already. */
export function awaitsApplying({ verdict, notes }: Result, run?: RunInfo): boolean {
  return !run?.demo && hasSoundPatch(verdict) && !notes.some((note) => note.startsWith('Applied'));
}

/** The command runs at the repository's root, unless `root` is given. */
export function applyCommand(folder: string, { name, verdict }: Result, root?: string): string {
  return `git ${root ? `-C ${shellWord(root)} ` : ''}apply ${shellWord(`${folder}/${folderOf(name)}/${patchName(verdict)}`)}`;
}

export function showCommand(folder: string, task: string): string {
  return `agent-run show ${shellWord(`${folder}/${folderOf(task)}`)}`;
}
