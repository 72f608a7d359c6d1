import fs from 'node:fs';
import path from 'node:path';
import { withDefaults } from './defaults.ts';
import { messageOf } from './errors.ts';
import { gitRootOf, isFolder } from './folders.ts';
import { checkName } from './name.ts';
import type { Problem } from './problem.ts';
import type { TaskFields, TaskFlags } from './schema.ts';
import type { Task } from './task.ts';

interface Origin {
  /** The name of a task that gives none. */
  name: string;
  file?: string;
  /** The real path that a relative `workdir` starts from. */
  base: string;
  home?: string;
}

/** Makes a task of checked fields, and finds what is wrong only in their combination or on this machine. */
export function resolve(fields: TaskFields, flags: TaskFlags, origin: Origin): { task: Task; problems: Problem[] } {
  const problems: Problem[] = [];
  const { name = origin.name, workdir = '.' } = fields;
  const folder = path.resolve(
    origin.base,
    workdir.replace(/^~(?=\/|$)/, () => origin.home ?? '~'),
  );
  const place = locate(
    isFolder(folder) ? fs.realpathSync(folder) : folder,
    path.isAbsolute(workdir) ? undefined : origin.base,
  );
  const task: Task = { name, ...(origin.file && { file: origin.file }), ...place, ...withDefaults(fields, flags) };

  try {
    checkName(name);
  } catch (error) {
    problems.push({ path: ['name'], message: `is needed, since the file's name ${messageOf(error)}` });
  }
  if (!task.test && task.checks.length === 0)
    problems.push({ path: ['test'], message: 'is required: the command that runs the tests' });
  if (!isFolder(folder)) {
    const hint = workdir.includes('\\') ? '. Separate folders with /' : '';
    problems.push({ path: ['workdir'], message: `is not a folder: ${folder}${hint}` });
  }
  if (task.permissions.mode === 'bypass' && task.sandbox === 'none' && !(flags.permissionMode && flags.sandbox)) {
    problems.push({
      path: flags.sandbox ? ['permissions', 'mode'] : ['sandbox'],
      message:
        'leaves the model with neither gate nor sandbox. Bypass with no sandbox needs both as flags: ' +
        '--dangerously-skip-permissions --sandbox none',
    });
  }
  return { task, problems: [...problems, ...unknownServers(task)] };
}

/** Outside git, the tree is the folder that `workdir` was given relative to, or else `workdir` itself. */
function locate(folder: string, base: string | undefined): Pick<Task, 'root' | 'workdir'> {
  const root = gitRootOf(folder) ?? (base && folder.startsWith(base + path.sep) ? base : folder);
  return { root, workdir: path.relative(root, folder) || '.' };
}

function unknownServers({ tools, mcpServers }: Task): Problem[] {
  const isUnknown = (rule: string): boolean =>
    rule.startsWith('mcp__') && !Object.keys(mcpServers).some((name) => rule.startsWith(`mcp__${name}__`));
  return (['core', 'exclude'] as const).flatMap((key) =>
    (tools[key] ?? [])
      .filter(isUnknown)
      .map((rule) => ({ path: ['tools', key], message: `"${rule}" names no tool: mcpServers has no such server` })),
  );
}
