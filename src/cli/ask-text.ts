import type { PendingCall } from '../permission/person.ts';
import { oneLine, visible } from '../report/text.ts';
import type { PermissionMode } from '../task/task.ts';

const MAX_ARGUMENT_LINES = 40;

/** Every line of the model's text stands behind a bar, so that none can pose as part of the prompt. */
export const quoted = (text: string): string => visible(text.replaceAll('\r', '\\r')).replace(/^/gm, '    │ ');

export function describeCalls(task: string, calls: PendingCall[]): string {
  const lines = calls.flatMap(({ tool, subject, args, reason }) => [
    `  ${oneLine(tool)}`,
    quoted(subject),
    ...Object.entries(args).flatMap(([name, value]) => (value === subject ? [] : describeArgument(name, value))),
    `    ${oneLine(reason, 400)}`,
  ]);
  return `\n${oneLine(task)} wants to make ${calls.length === 1 ? 'this call' : `these ${calls.length} calls`}:\n${lines.join('\n')}\n`;
}

function describeArgument(name: string, value: unknown): string[] {
  const lines = (typeof value === 'string' ? value : JSON.stringify(value)).split('\n');
  const more = lines.splice(MAX_ARGUMENT_LINES).length;
  return [`    ${oneLine(name)}:`, quoted(lines.join('\n')), ...(more > 0 ? [`    and ${more} more lines`] : [])];
}

export const KEYS = 'Enter: allow once   a: allow for this run   Esc: deny   Shift+Tab: next mode\n';

/** Redraws its own line. */
export const modeLine = (mode: PermissionMode): string => `\r\x1b[2KMode: ${mode} `;

/** What to add to a task file so that the approved calls need nobody. */
export function describeApprovals(task: string, calls: PendingCall[]): string {
  const rules = new Set(calls.flatMap(({ rules }) => rules ?? []));
  const beyondRules = new Set(calls.filter(({ rules }) => !rules).map(({ subject }) => oneLine(subject)));
  const lines = [
    ...(rules.size > 0
      ? [`\nTo run ${oneLine(task)} unattended, add to its task file:\n`, 'permissions:', '  allow:']
      : []),
    ...[...rules].map((rule) => `    - ${visible(JSON.stringify(rule))}`),
    ...(beyondRules.size > 0 ? [`\nNo command prefix can allow these calls of ${oneLine(task)}:`] : []),
    ...[...beyondRules].map((subject) => `  ${subject}`),
  ];
  return `${lines.join('\n')}\n`;
}
