import path from 'node:path';
import { UsageError } from '../task/errors.ts';
import type { Result, Summary } from '../transcript/format.ts';
import { readResults } from '../transcript/read.ts';
import { createClient } from './client.ts';
import { type Destination, findDestination } from './destination.ts';
import { offerResults } from './offer/offer.ts';
import { updateOwnPullRequests } from './own/update.ts';
import type { Publishing, PublishOptions } from './publication.ts';
import { PullRequests } from './pull-requests.ts';

/** Brings GitHub in line with a folder of results, and tells of each task that called for something. */
export async function publishResults(options: PublishOptions, tell: Publishing['tell']): Promise<void> {
  const { env, cwd, log } = options;
  const number = numberOf(options);
  const results = path.resolve(cwd, options.results);
  const summary = readResults(results);
  const destination = await findDestination(options, env, cwd);
  const { owner, repo } = destination;
  const pulls = new PullRequests(createClient(destination, log), { owner, repo });
  const tasks = tasksOf(destination, summary);
  if (tasks.length < summary.tasks.length) log('The tasks of other repositories are left out.');

  const publishing = { ...options, results, destination, pulls, tell };
  if (number === undefined) await updateOwnPullRequests(publishing, tasks);
  else await offerResults({ ...publishing, pull: await pulls.get(number) }, tasks);
}

function numberOf({ pullRequest, push }: PublishOptions): number | undefined {
  if (pullRequest === undefined) {
    if (push) throw new UsageError('--push needs --pull-request, which names the branch to push to.');
    return undefined;
  }
  const digits = /^\s*#?([1-9]\d{0,9})\s*$/.exec(pullRequest)?.[1];
  if (digits) return Number(digits);
  throw new UsageError(`--pull-request must be the number of a pull request, not ${JSON.stringify(pullRequest)}.`);
}

/** Results that were merged from several repositories say whose each task is: by full name, or by folder. */
function tasksOf({ owner, repo }: Destination, { run, tasks }: Summary): Result[] {
  const names = [`${owner}/${repo}`, repo].map((name) => name.toLowerCase());
  return tasks.filter(
    ({ origin }) => run.repository || !origin?.repository || names.includes(origin.repository.toLowerCase()),
  );
}
