import path from 'node:path';
import type { Task } from '../task/task.ts';
import { SHELL_TOOL, TOOL_NAMES } from '../task/tool-names.ts';

/** A JSON string is a YAML string too, so the line can be pasted whatever a command holds. */
const flowList = (items: string[]): string => `[${[...new Set(items)].map((item) => JSON.stringify(item)).join(', ')}]`;

/** The line of YAML that adds `rules` to a task. It repeats the list that the task has, since it takes its place. */
export function allowWith({ permissions, tools: { core } }: Task, rules: string[]): string {
  const isTool = (rule: string): boolean => TOOL_NAMES.includes(rule) || rule.startsWith('mcp__');
  const hasShell = core?.some((rule) => rule.startsWith(SHELL_TOOL));
  if (core && (rules.some(isTool) || !hasShell)) return `tools: { core: ${flowList([...core, ...rules])} }`;
  return `permissions: { allow: ${flowList([...permissions.allow, ...rules])} }`;
}

/** The line that takes `files`, which are relative to the root, out of protection. */
export function editableWith({ workdir, editable }: Task, files: string[]): string {
  const globs = files.map((file) => path.relative(workdir, file).replace(/[\\*?[\]{}()!+@|]/g, '\\$&'));
  return `editable: ${flowList([...editable, ...globs])}`;
}
