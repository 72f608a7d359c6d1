import fs from 'node:fs';
import path from 'node:path';
import { inherit } from './defaults.ts';
import { gitRootOf } from './folders.ts';
import { nameOfFile } from './name.ts';
import { validate, keyName, type KeyPath, type Problem } from './problem.ts';
import { resolve } from './resolve.ts';
import { taskFileSchema, taskSchema, type TaskFields, type TaskFlags } from './schema.ts';
import { readTaskFile } from './task-files.ts';
import type { Task } from './task.ts';
import { isMapping } from './values.ts';
import { parseYaml, type ParsedYaml } from './yaml.ts';

/** For editors, and for holding anchors. */
const IGNORED_KEY = /^(\$schema$|x-)/;

interface TasksInFile {
  tasks: { task: Task; line: number }[];
  errors: ParsedYaml['errors'];
}

export function tasksInFile(given: string, options: { cwd: string; home?: string; flags: TaskFlags }): TasksInFile {
  const file = fs.realpathSync(given);
  const { data, errors, lineOf } = parseYaml(readTaskFile(file));
  const tasks: TasksInFile['tasks'] = [];
  if (!isMapping(data)) {
    const hint = Array.isArray(data) ? 'a list of tasks goes under "tasks:"' : 'it needs at least "test: <command>"';
    if (data !== undefined) errors.push({ line: lineOf([]), message: `is not a task: ${hint}` });
    return { tasks, errors };
  }
  const report = ({ path, message }: Problem): void =>
    void errors.push({ line: lineOf(path), message: `${keyName(path)} ${message}` });

  const top = Object.fromEntries(Object.entries(data).filter(([key]) => !IGNORED_KEY.test(key)));
  const { problems } = validate(taskFileSchema, top);
  problems.forEach(report);
  const isReported = (at: KeyPath): boolean =>
    problems.some(({ path }) => at.every((key, index) => path[index] === key));
  if (problems.some(({ path }) => path.length === 1 && path[0] === 'tasks')) return { tasks, errors };

  const { tasks: listed, ...rest } = top;
  const { name = nameOfFile(given), ...shared } = soundFields(rest);
  const origin = { file, base: gitRootOf(path.dirname(file)) ?? options.cwd, home: options.home };
  for (const [index, entry] of (listed == null ? [{}] : [listed].flat()).entries()) {
    if (!isMapping(entry)) continue;
    const at = listed == null ? [] : ['tasks', index];
    const numbered = Array.isArray(listed) && listed.length > 1 ? `${name}-${index + 1}` : name;
    const resolved = resolve(inherit(shared, soundFields(entry)), options.flags, { ...origin, name: numbered });
    for (const problem of resolved.problems) {
      const key = String(problem.path[0]);
      if (isReported([key]) || isReported([...at, key])) continue;
      report(key in top && !(key in entry) ? problem : { ...problem, path: [...at, ...problem.path] });
    }
    tasks.push({ task: resolved.task, line: lineOf([...at, 'name']) });
  }
  return { tasks, errors };
}

/** The keys that passed the schema, so that one bad key does not hide what else is wrong with the task. */
function soundFields(data: Record<string, unknown>): TaskFields {
  const { value, problems } = validate(taskSchema, data);
  const bad = new Set(problems.map(({ path }) => path[0]));
  return value ?? taskSchema.parse(Object.fromEntries(Object.entries(data).filter(([key]) => !bad.has(key))));
}
