import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { visible } from '../../report/text.ts';
import { UsageError } from '../../task/errors.ts';
import { askTask, type ControlRequest } from '../../tools/shell/control.ts';
import { DEFAULT_OUT } from '../flags.ts';

interface ShellsFlags {
  action?: 'list' | 'log' | 'stop';
  task?: string;
  pid?: string | number;
  out?: string;
  lines?: string | number;
}

/** Lists, reads or stops the background processes of a run that is going on in another terminal. */
export async function shells({ action = 'list', task, pid, out = DEFAULT_OUT, lines }: ShellsFlags): Promise<number> {
  const names = await readdir(out).catch(() => {
    throw new UsageError(`There is no results folder at ${out}. Give the --out of the running task.`);
  });
  if (task !== undefined && !names.includes(task)) throw new UsageError(`${out} holds no task named ${task}.`);
  if (action === 'list') return list(out, task === undefined ? names.sort() : [task]);

  if (task === undefined || pid === undefined) throw new UsageError(`Use: agent-run shells ${action} <task> <pid>`);
  const request: ControlRequest = { action, pid: count('The PID', pid) };
  if (lines !== undefined) request.lines = count('--lines', lines);
  const answer = await askTask(join(out, task), request);
  if (!answer) throw new UsageError(`The task ${task} is not running, or has no background processes.`);
  if (!answer.ok) throw new UsageError(visible(answer.text));
  console.log(visible(answer.text));
  return 0;
}

async function list(out: string, names: string[]): Promise<number> {
  const sections: string[] = [];
  for (const name of names) {
    const answer = await askTask(join(out, name), { action: 'list' });
    if (answer) sections.push(`${name}\n${answer.text.replace(/^/gm, '  ')}`);
  }
  console.log(visible(sections.join('\n')) || `No running task in ${out} has background processes.`);
  return 0;
}

function count(name: string, value: string | number): number {
  if (!/^[1-9]\d{0,9}$/.test(String(value)))
    throw new UsageError(`${name} must be a whole number above 0, not ${value}.`);
  return Number(value);
}
