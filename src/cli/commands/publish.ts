import { isFailure, type Publication, type PublishOptions } from '../../github/publication.ts';
import { publishResults } from '../../github/publish.ts';
import { oneLine, withoutLogCommands } from '../../report/text.ts';
import { messageOf, UsageError } from '../../task/errors.ts';
import { exitCodeOf } from '../../transcript/verdict.ts';
import { cancelOnSignals } from '../signals.ts';

const NOTHING_TO_OPEN = 'There is no verified fix to propose, and no pull request to close.';
const NOTHING_TO_OFFER = 'Nothing was found to fail, so there is nothing to say on the pull request.';

type PublishFlags = Omit<PublishOptions, 'env' | 'cwd' | 'log'> & { json?: boolean };

interface Published {
  publications: Publication[];
  /** Why GitHub or the remote could not be used at all. */
  error?: string;
  exitCode: number;
}

export async function publish(flags: PublishFlags): Promise<number> {
  exitOnSignals();
  const options = { ...flags, env: process.env, cwd: process.cwd(), log: console.error };
  const { exitCode, publications, error } = await publishCommand(options);
  if (error) console.error(`agent-run: ${safe(error)}`);
  if (flags.json)
    console.log(JSON.stringify({ version: 1, dryRun: Boolean(flags.dryRun), tasks: publications, error }, null, 2));
  return exitCode;
}

/** Stopping between any two steps is safe, since the next `publish` picks up from what it finds on GitHub. */
export function exitOnSignals(): void {
  const { signal, number } = cancelOnSignals();
  signal.addEventListener('abort', () => process.exit(exitCodeOf('cancelled', number())));
}

/** What the command and the Action share. */
export async function publishCommand(options: PublishOptions): Promise<Published> {
  const { log, dryRun } = options;
  const publications: Publication[] = [];
  try {
    await publishResults(options, (publication) => {
      const { task, outcome, url, reason } = publication;
      log(safe(`${task}: ${outcome}${url ? ` ${url}` : ''}`));
      log(`  ${safe(reason)}`);
      publications.push(publication);
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { publications, error: messageOf(error), exitCode: 3 };
  }
  if (publications.length === 0) log(options.pullRequest ? NOTHING_TO_OFFER : NOTHING_TO_OPEN);
  else if (dryRun) log('This was a dry run: nothing was changed on GitHub.');
  const broken = publications.some(({ outcome }) => outcome === 'failed');
  return { publications, exitCode: broken ? 3 : Number(publications.some(isFailure)) };
}

function safe(text: string): string {
  return withoutLogCommands(oneLine(text, 2000));
}
