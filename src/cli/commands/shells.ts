import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { visible } from '../../report/text.ts';
import { UsageError } from '../../task/errors.ts';
import { folderOf, taskOfFolder } from '../../task/folder-name.ts';
import { askTask, type ControlRequest } from '../../tools/shell/control.ts';
import { DEFAULT_OUT } from '../flags.ts';

interface ShellsFlags {
  action: ControlRequest['action'];
  task?: string;
  pid?: number;
  out?: string;
  lines?: number;
}

/** Lists, reads or stops the background processes of a run that is going on in another terminal. */
export async function shells({ action, task, pid, out = DEFAULT_OUT, lines }: ShellsFlags): Promise<number> {
  if (action !== 'list' && !isCount(pid))
    throw new UsageError(`Give a PID from the list: agent-run shells ${action} <pid>`);
  if (lines !== undefined && !isCount(lines)) throw new UsageError('--lines must be a whole number above 0.');

  const listings = await listingsIn(out, task);
  const none = `No running task${task === undefined ? '' : ` named ${task}`} in ${out} has background processes.`;
  if (action === 'list') {
    const sections = [...listings].map(([name, text]) => `${name}\n${text.replace(/^/gm, '  ')}`);
    console.log(visible(sections.join('\n') || none));
    return 0;
  }

  // Each sandbox numbers its own processes.
  const [name, ...others] = listings.keys();
  if (others.length > 0) throw new UsageError(`Choose a task with --task: ${[name, ...others].join(', ')}.`);
  const answer =
    name === undefined ? undefined : await askTask(join(out, folderOf(name)), { action, pid: pid!, lines });
  if (!answer?.ok) throw new UsageError(visible(answer?.text ?? none));
  console.log(visible(answer.text));
  return 0;
}

/** What each task that answers has in the background. */
async function listingsIn(out: string, only?: string): Promise<Map<string, string>> {
  const names = await readdir(out).catch(() => {
    throw new UsageError(`There is no results folder at ${out}. Give the --out of the running task.`);
  });
  const listings = new Map<string, string>();
  for (const name of names.map(taskOfFolder).sort()) {
    if (name !== (only ?? name)) continue;
    const answer = await askTask(join(out, folderOf(name)), { action: 'list' });
    if (answer?.ok) listings.set(name, answer.text);
  }
  return listings;
}

function isCount(value?: number): boolean {
  return Number.isInteger(value) && value! > 0;
}
