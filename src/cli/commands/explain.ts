import { allowWith } from '../../permission/allow-with.ts';
import { policyOf } from '../../permission/policy.ts';
import { applyRules } from '../../permission/rules.ts';
import type { Ruling } from '../../permission/ruling.ts';
import { visible } from '../../report/text.ts';
import { UsageError } from '../../task/errors.ts';
import { resolveTask } from '../../task/load.ts';
import { SHELL_TOOL } from '../../task/tool-names.ts';

interface ExplainFlags {
  command: string;
  json?: boolean;
  test?: string;
  allow?: string[];
  deny?: string[];
  permissionMode?: string;
}

/** Says what the rules decide about a command. It runs nothing and asks no model. */
export async function explain({ command, json, test, allow, deny, permissionMode }: ExplainFlags): Promise<number> {
  if (command === undefined)
    throw new UsageError('Give the command after --, as in: agent-run explain -- "git status"');
  const options = { cwd: process.cwd(), env: process.env, flags: { test, permissionMode } };
  // A comment stands for the test command that a task must have.
  const task = await resolveTask({ test: '# none', permissions: { allow, deny } }, options);
  const policy = policyOf(task, task.root, () => undefined);
  const ruling = await applyRules({ tool: SHELL_TOOL, kind: 'shell', command, directory: task.workdir }, policy);
  const fix = ruling.rules && allowWith(task, ruling.rules);
  const { decision, stage, reason } = ruling;
  const parts = (ruling.parts ?? []).map(({ rules, ...part }) => part);

  if (json) console.log(JSON.stringify({ decision, stage, reason, allowWith: fix, parts }));
  else {
    const lines = parts.flatMap((part) => [
      `${part.decision.padEnd(5)}  ${part.command}`,
      `       ${part.stage}: ${part.reason}`,
    ]);
    console.log(
      visible(
        [...lines, '', `${headline(ruling)} ${reason}`, ...(fix ? [`To allow it: ${fix}`] : [])].join('\n').trimStart(),
      ),
    );
  }
  return 0;
}

function headline({ decision, stage }: Ruling): string {
  if (decision !== 'ask') return decision === 'allow' ? 'Allowed.' : 'Denied.';
  return stage === 'classifier' ? 'Goes to the classifier.' : 'Needs a person (--ask), and is denied without one.';
}
