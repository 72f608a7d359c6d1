import path from 'node:path';
import { formatDuration } from '../../task/duration.ts';
import { loadTasks, type LoadOptions } from '../../task/load.ts';
import { visible } from '../../report/text.ts';
import type { Task } from '../../task/task.ts';

type ValidateFlags = LoadOptions['flags'] & { tasks?: string[]; json?: boolean };

/** Checks task files and runs nothing. */
export async function validate({ tasks: inputs = [], json, ...flags }: ValidateFlags): Promise<number> {
  const tasks = await loadTasks(inputs, { cwd: process.cwd(), env: process.env, flags });
  const total = `${tasks.length} ${tasks.length === 1 ? 'task is' : 'tasks are'} valid.`;
  console.log(json ? JSON.stringify(tasks, null, 2) : [...tasks.map(describe), total].join('\n'));
  return 0;
}

function describe(task: Task): string {
  const { name, setup, test, checks, known, verify, root, workdir, model, permissions, sandbox, network, limits } =
    task;
  const box = typeof sandbox === 'string' ? sandbox : sandbox.image;
  const budget = `${limits.turns} turns, ${formatDuration(limits.time)}, $${limits.cost}`;
  const lines = [
    name,
    ...setup.map((command) => `  setup   ${command}`),
    ...(test ? [`  test    ${test}`] : []),
    ...known.map((pattern) => `  known   ${pattern}`),
    ...checks.flatMap(({ run, fix }) => [`  check   ${run}`, ...(fix ? [`    fix   ${fix}`] : [])]),
    ...verify.map((command) => `  verify  ${command}`),
    `  in      ${path.join(root, workdir)}`,
    `  with    ${model}, ${permissions.mode}, sandbox ${box}${network ? ', network' : ''}`,
    `  limits  ${budget}`,
  ];
  return visible(lines.join('\n'));
}
