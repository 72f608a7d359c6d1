import { isFailure, type Publication } from '../../github/publication.ts';
import { publishResults } from '../../github/publish.ts';
import { visible } from '../../report/text.ts';
import { messageOf, UsageError } from '../../task/errors.ts';
import type { Environment } from '../../task/task.ts';

interface PublishFlags {
  results: string;
  repo?: string;
  base?: string;
  remote?: string;
  dryRun?: boolean;
  json?: boolean;
}

interface Published {
  publications: Publication[];
  /** Why GitHub or the remote could not be used at all. */
  error?: string;
  exitCode: number;
}

export async function publish(flags: PublishFlags): Promise<number> {
  const { exitCode, publications, error } = await publishCommand(flags, process.env, console.error);
  if (error) console.error(`agent-run: ${visible(error)}`);
  if (flags.json)
    console.log(JSON.stringify({ version: 1, dryRun: Boolean(flags.dryRun), tasks: publications, error }, null, 2));
  return exitCode;
}

/** What the command and the Action share. */
export async function publishCommand(
  flags: PublishFlags,
  env: Environment,
  log: (line: string) => void,
): Promise<Published> {
  const publications: Publication[] = [];
  try {
    for await (const publication of publishResults({ ...flags, env, cwd: process.cwd(), log })) {
      const { task, outcome, url, reason } = publication;
      log(visible(`${task}: ${outcome}${url ? ` ${url}` : ''}\n  ${reason}`));
      publications.push(publication);
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { publications, error: messageOf(error), exitCode: 3 };
  }
  if (publications.length === 0) log('There is no verified fix to propose, and no pull request to close.');
  else if (flags.dryRun) log('This was a dry run: nothing was pushed, opened or closed.');
  const broken = publications.some(({ outcome }) => outcome === 'failed');
  return { publications, exitCode: broken ? 3 : Number(publications.some(isFailure)) };
}
