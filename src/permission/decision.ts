import path from 'node:path';
import type { Task } from '../task/task.ts';
import { SHELL_TOOL, TOOL_NAMES } from '../task/tool-names.ts';
import type { Effect } from '../tools/tool.ts';
import type { Decision } from '../transcript/format.ts';
import type { PendingCall } from './person.ts';
import type { Ruling } from './ruling.ts';

/** The record of a call. What is still open at this point had nobody to ask, and is denied. */
export function toDecision(
  task: Task,
  effect: Effect,
  ruling: Ruling,
  isLiftable: (path: string) => boolean,
): Decision {
  const { decision, stage, reason, classifier, rules, locked } = ruling;
  const cure = locked?.every(isLiftable) ? editableWith(task, locked) : rules && allowWith(task, rules);
  const needsPerson = decision === 'ask' && stage === 'person';
  return {
    tool: effect.tool,
    subject: subjectOf(effect),
    decision: decision === 'allow' ? 'allow' : 'deny',
    stage: needsPerson ? 'mode' : stage,
    reason: needsPerson
      ? `${reason} Mode ${task.permissions.mode} leaves that to a person, and nobody is there.`
      : reason,
    ...(classifier && { classifier }),
    ...(decision !== 'allow' && cure && { allowWith: cure }),
  };
}

/** The call as a person sees it. */
export function pendingCall(task: Task, effect: Effect, { reason, rules }: Ruling, shown = {}): PendingCall {
  const call = { tool: effect.tool, subject: subjectOf(effect), args: {}, reason, rules };
  if (effect.kind === 'edit' || effect.kind === 'unlock') return { ...call, args: shown };
  const isElsewhere = effect.kind === 'shell' && effect.directory !== task.workdir;
  return isElsewhere ? { ...call, args: { directory: effect.directory } } : call;
}

function subjectOf(effect: Effect): string {
  if (effect.kind === 'shell') return effect.command;
  return effect.kind === 'other' ? JSON.stringify(effect.args) : effect.paths.join(', ');
}

/** A JSON string is a YAML string too, so the line can be pasted whatever a command holds. */
const flowList = (items: string[]): string => `[${[...new Set(items)].map((item) => JSON.stringify(item)).join(', ')}]`;

/** `name: { key: value }`, without the keys that are false or empty. */
function section(name: string, keys: Record<string, string[] | string | false>): string {
  const pairs = Object.entries(keys).flatMap(([key, value]) =>
    value && value.length > 0 ? `${key}: ${Array.isArray(value) ? flowList(value) : value}` : [],
  );
  return `${name}: { ${pairs.join(', ')} }`;
}

/** The line of YAML that adds `rules` to a task. It takes the place of a whole section, so it repeats all of that. */
export function allowWith({ permissions: { mode, allow, deny }, tools }: Task, rules: string[]): string {
  const { core, exclude, shell, web } = tools;
  const isTool = (rule: string): boolean => TOOL_NAMES.includes(rule) || rule.startsWith('mcp__');
  const hasShell = core?.some((rule) => rule.startsWith(SHELL_TOOL));
  if (!core || (hasShell && !rules.some(isTool)))
    return section('permissions', { mode: mode !== 'auto-mode' && mode, allow: [...allow, ...rules], deny });
  return section('tools', {
    core: [...core, ...rules],
    exclude,
    shell: shell.enableInteractiveShell && '{ enableInteractiveShell: true }',
    web: web.hosts.length > 0 && `{ hosts: ${flowList(web.hosts)} }`,
  });
}

/** The line that takes `files`, which are relative to the root, out of protection. */
function editableWith({ workdir, editable }: Task, files: string[]): string {
  const globs = files.map((file) => path.relative(workdir, file).replace(/[\\*?[\]{}()!+@|]/g, '\\$&'));
  return `editable: ${flowList([...editable, ...globs])}`;
}
