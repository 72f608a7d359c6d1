import { clip } from '../sandbox/capture.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { formatDuration } from '../task/duration.ts';
import type { Task } from '../task/task.ts';
import { SharedShell } from '../tools/shell/shared-shell.ts';
import type { EventOf } from '../transcript/format.ts';

/** `![` begins a Markdown image. */
const COMMAND_LINE = /^!(?!\[)\s*(\S.*)$/s;

/** The task's prompt, with each `!` line replaced by that command and its output. */
export async function runPromptLines(
  sandbox: Sandbox,
  task: Task,
  signal: AbortSignal,
  onCommand: (ran: Pick<EventOf<'command'>, 'command' | 'exitCode' | 'output' | 'ms'>) => void,
  redact = (text: string): string => text,
): Promise<string> {
  const shell = new SharedShell(sandbox, signal);
  const lines: string[] = [];
  for (const line of task.prompt.split(/\r?\n/)) {
    const command = COMMAND_LINE.exec(line)?.[1];
    if (command === undefined) {
      lines.push(line);
      continue;
    }
    const started = Date.now();
    const { code, timedOut, ...ran } = await shell.run(command, task.limits.command);
    const output = clip(redact(ran.output)).trimEnd();
    onCommand({ command, exitCode: code, output, ms: Date.now() - started });
    const ending = timedOut
      ? `[timed out after ${formatDuration(task.limits.command)}]`
      : code && `[exit code ${code}]`;
    lines.push([`$ ${command}`, output, ending].filter(Boolean).join('\n'));
  }
  shell.close();
  return lines.join('\n');
}
