import * as core from '@actions/core';
import { exitOnceFlushed } from '../cli/exit.ts';
import '../cli/heap.ts';
import { inputOfKey, SERVICES } from '../model/registry.ts';
import { messageOf, UsageError } from '../task/errors.ts';
import { choiceInput, secretInput } from './inputs.ts';
import { inert } from './log.ts';

/** Each command gets only the secret that it needs. */
async function main(): Promise<number> {
  const keys = Object.values(SERVICES).map(({ keys: [name] }) => {
    return [name, secretInput(inputOfKey(name), name)] as const;
  });
  const token = secretInput('github-token', 'GITHUB_TOKEN');
  switch (choiceInput('command', ['run', 'report', 'publish']) ?? 'run') {
    case 'run':
      return (await import('./run.ts')).run({ ...process.env, ...Object.fromEntries(keys) }, token);
    case 'report':
      return (await import('./report.ts')).report();
    case 'publish':
      return (await import('./publish.ts')).publish({ ...process.env, GITHUB_TOKEN: token });
  }
}

process.exitCode = await main().catch((error: unknown) => {
  core.error(inert(messageOf(error)), { title: 'agent-run' });
  return error instanceof UsageError ? 2 : 3;
});
exitOnceFlushed();
