import fs from 'node:fs';
import path from 'node:path';
import { messageOf, UsageError } from './errors.ts';
import { atMost } from './maps.ts';
import { folderKey } from './name.ts';
import { validate, keyName } from './problem.ts';
import { resolve } from './resolve.ts';
import { flagsSchema, taskSchema, type TaskFlags } from './schema.ts';
import { findTaskFiles, INIT_FILE } from './task-files.ts';
import type { Environment, Task } from './task.ts';
import { tasksInFile } from './tasks-in-file.ts';

const MAX_ERRORS_SHOWN = 50;

export interface LoadOptions {
  cwd: string;
  env: Environment;
  /** As the user typed them. */
  flags: { [Name in keyof TaskFlags]?: Name extends 'check' ? string[] : string };
}

/** The tasks in files, folders and globs, or the one that `--test` makes. One UsageError tells all that is wrong. */
export async function loadTasks(inputs: string[], options: LoadOptions): Promise<Task[]> {
  if (inputs.length === 0) {
    if (options.flags.test !== undefined || options.flags.check) return [await resolveTask({}, options)];
    const isThere = fs.existsSync(path.join(options.cwd, INIT_FILE));
    const hint = isThere ? `such as ${INIT_FILE}` : 'which `agent-run init` writes';
    throw new UsageError(`No task. Give --test "<command>", or name a task file, ${hint}.`);
  }
  const { flags, errors } = checkFlags(options);
  const cwd = fs.realpathSync(options.cwd);
  const seen = new Set<string>();
  const named = new Map<string, string>();
  const tasks: Task[] = [];

  const load = (file: string): void => {
    const shown = file.startsWith(cwd + path.sep) ? path.relative(cwd, file) : file;
    try {
      const real = fs.realpathSync(file);
      if (seen.has(real)) return;
      seen.add(real);
      const found = tasksInFile(file, { cwd, home: options.env.HOME, flags });
      for (const { task, line } of found.tasks) {
        const other = named.get(folderKey(task.name));
        if (other)
          found.errors.push({ line, message: `name "${task.name}" is taken by ${other}. Give each task its own` });
        else named.set(folderKey(task.name), `${shown}:${line}`);
        tasks.push(task);
      }
      for (const { line, message } of found.errors.sort((a, b) => a.line - b.line))
        errors.push(`${shown}:${line}: ${message}`);
    } catch (error) {
      errors.push(`${shown}: ${messageOf(error)}`);
    }
  };
  for (const input of inputs) {
    try {
      (await findTaskFiles(input, cwd)).forEach(load);
    } catch (error) {
      const message = messageOf(error);
      errors.push(`${input}: ${message}${message.endsWith('?') ? '' : otherMeaning(input, flags)}`);
    }
  }
  refuse(errors);
  return tasks;
}

/** One task that has no file. `fields` are a task file's, and `workdir` is relative to `options.cwd`. */
export async function resolveTask(fields: unknown, options: LoadOptions): Promise<Task> {
  const { flags, errors } = checkFlags(options);
  const checked = validate(taskSchema, fields);
  const origin = { name: 'tests', base: await fs.promises.realpath(options.cwd), home: options.env.HOME };
  const { task, problems } = resolve(checked.value ?? {}, flags, origin);
  const wrong = checked.value && errors.length === 0 ? problems : checked.problems;
  refuse([...errors, ...wrong.map((problem) => `${keyName(problem.path) || 'the task'} ${problem.message}`)]);
  return task;
}

/** A bare word that names no task file was more likely meant as something else. */
function otherMeaning(input: string, { test }: TaskFlags): string {
  if (!/^[a-z]+$/.test(input)) return '';
  return test ? '. A command needs quotes: --test "npm test"' : '. `agent-run --help` lists the commands';
}

function checkFlags({ flags: { test, check, repeat, model, permissionMode, sandbox, base } }: LoadOptions): {
  flags: TaskFlags;
  errors: string[];
} {
  const { value, problems } = validate(flagsSchema, { test, check, repeat, model, permissionMode, sandbox, base });
  const flagName = (key: unknown): string => `--${String(key).replace('Mode', '-mode')}`;
  return {
    flags: value ?? { test, check },
    errors: problems.map(({ path: [key], message }) => `${flagName(key)} ${message}`),
  };
}

function refuse(errors: string[]): void {
  if (errors.length === 0) return;
  const lines = atMost(MAX_ERRORS_SHOWN, [...new Set(errors)]);
  // Keys and values are quoted from the file, which may hold anything.
  throw new UsageError(lines.map((line) => line.slice(0, 600).replace(/[\p{Cc}\p{Cf}]/gu, '\ufffd')).join('\n'));
}
