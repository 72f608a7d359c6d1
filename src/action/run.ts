import { existsSync } from 'node:fs';
import * as core from '@actions/core';
import { loadOptionsOf, runTasks } from '../cli/commands/run.ts';
import { installSandbox, sandboxProblem } from '../sandbox/install.ts';
import { messageOf, UsageError } from '../task/errors.ts';
import { loadTasks } from '../task/load.ts';
import type { Environment } from '../task/task.ts';
import { withHistory } from './history.ts';
import { choiceInput, input, listInput } from './inputs.ts';
import { createTaskLog, inert, say } from './log.ts';
import { handOver } from './results.ts';

/** `token` is only for fetching, and is no part of `env`. */
export async function run(env: Environment, token: string | undefined): Promise<number> {
  const flags = {
    tasks: listInput('tasks'),
    test: input('test'),
    check: input('checks') ? listInput('checks') : undefined,
    base: input('base'),
    repeat: input('repeat'),
    out: input('out'),
    apply: choiceInput('apply', ['true', 'false']) === 'true',
    model: input('model'),
    permissionMode: input('permission-mode'),
    sandbox: input('sandbox'),
    concurrency: input('concurrency'),
    shard: input('shard'),
    history: historyInput(),
    failed: input('failed') ? listInput('failed') : undefined,
    maxCost: input('max-cost'),
  };
  if (flags.tasks.length === 0 && !flags.test && !flags.check) {
    throw new UsageError('There is no task. Give the input tasks (task files) or the input test (a command).');
  }
  // A hosted runner is thrown away after the job. Any other machine is somebody's, and is not changed.
  const mayNeedBubblewrap = (flags.sandbox?.toLowerCase() ?? 'bubblewrap') === 'bubblewrap';
  if (env.RUNNER_ENVIRONMENT === 'github-hosted' && mayNeedBubblewrap) await setUpSandbox(env);

  const loaded = await loadTasks(flags.tasks, loadOptionsOf(flags, env));
  const tasks = await withHistory(loaded, { env, token, history: flags.history });
  const log = createTaskLog();
  const { summary, exitCode, out } = await runTasks(tasks, flags, { env, onEvent: log.event }).finally(log.close);
  handOver(summary, out, new Map(tasks.map(({ name, root }) => [name, root])));
  if (summary.run.notApplied) core.error(inert(summary.run.notApplied), { title: 'Nothing was applied' });
  return exitCode;
}

/** A workflow's first run has no cache. The command would note that in each result, and so in a pull request's comment. */
function historyInput(): string | undefined {
  const folder = input('history');
  if (!folder || existsSync(folder)) return folder;
  say(`There is no history in ${folder} yet.`);
  return undefined;
}

/** A failure is only a warning: each task that needs the sandbox will report it as its own `error`. */
async function setUpSandbox(env: Environment): Promise<void> {
  if (!(await sandboxProblem(env))) return;
  await core
    .group('Setting up the sandbox', () => installSandbox(env, say))
    .catch((error: unknown) => core.warning(inert(`Cannot set up the sandbox: ${messageOf(error)}`)));
}
