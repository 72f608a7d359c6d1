import { allowWith } from '../../permission/decision.ts';
import { policyOf } from '../../permission/policy.ts';
import { applyRules } from '../../permission/rules.ts';
import type { Ruling } from '../../permission/ruling.ts';
import { visible } from '../../report/text.ts';
import { UsageError } from '../../task/errors.ts';
import { loadTasks, resolveTask } from '../../task/load.ts';
import type { Task } from '../../task/task.ts';
import { SHELL_TOOL } from '../../task/tool-names.ts';

interface ExplainFlags {
  command: string;
  json?: boolean;
  /** A task file whose rules apply too. */
  task?: string;
  test?: string;
  allow?: string[];
  deny?: string[];
  permissionMode?: string;
}

/** Says what the rules decide about a command. It runs nothing and asks no model. */
export async function explain(flags: ExplainFlags): Promise<number> {
  const { command, json } = flags;
  const task = await taskFrom(flags);
  const policy = policyOf(task, task.root, () => undefined);
  const ruling = applyRules({ tool: SHELL_TOOL, kind: 'shell', command, directory: task.workdir }, policy);
  const fix = ruling.rules && allowWith(task, ruling.rules);
  const { decision, stage, reason } = ruling;
  const parts = (ruling.parts ?? []).map(({ rules, ...part }) => part);

  const lines = parts.map(
    (part) => `${part.decision.padEnd(5)}  ${part.command}\n       ${part.stage}: ${part.reason}`,
  );
  const text = [...lines, '', `${headline(ruling)} ${reason}`, ...(fix ? [`To allow it: ${fix}`] : [])].join('\n');
  console.log(json ? JSON.stringify({ decision, stage, reason, allowWith: fix, parts }) : visible(text.trimStart()));
  return 0;
}

async function taskFrom({ task: file, test, allow = [], deny = [], permissionMode }: ExplainFlags): Promise<Task> {
  const options = { cwd: process.cwd(), env: process.env, flags: { test, permissionMode } };
  // A task must have a test command. A bash comment is one that allows nothing.
  const given = await resolveTask({ test: '# none', permissions: { allow, deny } }, options);
  if (file === undefined) return given;
  const [task, ...more] = await loadTasks([file], options);
  if (!task || more.length > 0) throw new UsageError(`--task needs one task, and ${file} has ${more.length + 1}.`);
  task.permissions.allow.push(...allow);
  task.permissions.deny.push(...deny);
  return task;
}

function headline({ decision, stage }: Ruling): string {
  if (decision !== 'ask') return decision === 'allow' ? 'Allowed.' : 'Denied.';
  return stage === 'classifier' ? 'Goes to the classifier.' : 'Needs a person (--ask), and is denied without one.';
}
