import path from 'node:path';
import type { Task } from '../task/task.ts';
import { SHELL_TOOL, TOOL_NAMES } from '../task/tool-names.ts';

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
export function editableWith({ workdir, editable }: Task, files: string[]): string {
  const globs = files.map((file) => path.relative(workdir, file).replace(/[\\*?[\]{}()!+@|]/g, '\\$&'));
  return `editable: ${flowList([...editable, ...globs])}`;
}
