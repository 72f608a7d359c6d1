import { ownName } from '../../report/merged-names.ts';
import type { Result } from '../../transcript/format.ts';
import { hasSoundPatch } from '../../transcript/verdict.ts';
import { GitHubError } from '../client.ts';
import { branchOf } from '../description.ts';
import { type Publishing, type PublishStep, stepOfError } from '../publication.ts';
import type { PullRequest } from '../pull-requests.ts';
import { openRemote } from '../remote.ts';
import { withScratchGit } from '../scratch-git.ts';
import { propose, withdraw } from './steps.ts';

/** Opens, updates or closes the pull request that agent-run keeps for each task. */
export async function updateOwnPullRequests(publishing: Publishing, tasks: Result[]): Promise<void> {
  const { destination, pulls, tell } = publishing;
  const open = new Map((await pulls.list('open')).map((pull) => [pull.head.ref, pull]));
  const base = destination.base ?? (await pulls.defaultBranch());
  const due = tasks
    .map((result) => ({ result, branch: branchFor(result, base, open) }))
    .filter(({ result, branch }) => hasSoundPatch(result.verdict) || (result.verdict === 'passed' && open.has(branch)));
  if (due.length === 0) return;

  await withScratchGit(publishing, async (git) => {
    const tested = due.flatMap(({ result }) => result.base?.commit ?? []);
    const publisher = { ...publishing, git, remote: await openRemote(git, destination.url, base, tested) };
    let hopeless: PublishStep | undefined;
    const failure = (error: unknown): PublishStep => {
      if (error instanceof GitHubError && error.lasting) hopeless = stepOfError(error);
      return stepOfError(error);
    };
    // One at a time, as GitHub asks. One task's failure does not stop the next, unless that would fail alike.
    for (const { result, branch } of due) {
      const attempt = (pull?: PullRequest): Promise<PublishStep> =>
        pull && result.verdict === 'passed'
          ? withdraw(publisher, result, pull)
          : propose(publisher, result, branch, pull);
      const { pull, ...step } = hopeless ?? (await attempt(open.get(branch)).catch(failure));
      tell({ task: result.name, ...step, branch, number: pull?.number, url: pull?.html_url });
    }
  });
}

/** While a task's branch serves another base, this base gets a branch of its own. */
function branchFor(result: Result, base: string, open: Map<string, PullRequest>): string {
  const [usual, own] = [branchOf(ownName(result)), branchOf(`${ownName(result)} on ${base}`)];
  return open.has(own) || (open.get(usual)?.base.ref ?? base) !== base ? own : usual;
}
