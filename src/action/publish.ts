import * as core from '@actions/core';
import { exitOnSignals, publishCommand } from '../cli/commands/publish.ts';
import { DEFAULT_OUT } from '../cli/flags.ts';
import { isFailure, type PublishOutcome, type Publication } from '../github/publication.ts';
import { fitted, inline } from '../report/markdown-text.ts';
import { UsageError } from '../task/errors.ts';
import type { Environment } from '../task/task.ts';
import { pullRequestOfEvent } from './event.ts';
import { choiceInput, input, listInput } from './inputs.ts';
import { inert, say } from './log.ts';
import { addToJobSummary } from './results.ts';

const HOLDS_THE_FIX: PublishOutcome[] = ['opened', 'updated', 'unchanged'];
const MAX_SUMMARY_BYTES = 1_000_000;

export async function publish(env: Environment): Promise<number> {
  const [results = DEFAULT_OUT, ...more] = listInput('results');
  if (more.length > 0) throw new UsageError('publish takes one folder of results. Merge several with command: report.');
  const event = input('pull-request') ? undefined : pullRequestOfEvent(env);
  if (event?.isFork) {
    core.notice("A fork's pull request is skipped: its workflow's token may not write.", { title: 'agent-run' });
    return 0;
  }
  const pullRequest = input('pull-request') ?? event?.number?.toString();
  const push = choiceInput('push', ['true', 'false']) === 'true';
  exitOnSignals();
  const options = { results, pullRequest, push, env, cwd: process.cwd(), log: say };
  const { publications, error, exitCode } = await publishCommand(options);

  const holding = publications.filter(({ outcome }) =>
    pullRequest ? outcome === 'pushed' : HOLDS_THE_FIX.includes(outcome),
  );
  core.setOutput('pull-requests', [...new Set(holding.map(({ url }) => url))]);
  const blocks = ['## agent-run: pull requests', ...publications.map(line)];
  if (publications.length > 0) addToJobSummary(fitted(blocks, MAX_SUMMARY_BYTES, '_The log has the rest._'));
  for (const { task, outcome, reason } of publications.filter(isFailure)) {
    core.error(inert(reason), { title: inert(`${task}: ${outcome}`) });
  }
  if (error) core.error(inert(error), { title: 'agent-run' });
  return exitCode;
}

function line({ task, outcome, reason, number, url }: Publication): string {
  return `- **${inline(task)}**: ${outcome}${url ? ` [#${number}](${url})` : ''} — ${inline(reason, 1000)}`;
}
