import { inReadingOrder } from '../../report/digest.ts';
import { messageOf } from '../../task/errors.ts';
import type { Result } from '../../transcript/format.ts';
import type { PublishStep } from '../publication.ts';
import { type ScratchGit, withScratchGit } from '../scratch-git.ts';
import { commentOn, MARK, QUIET } from './comment.ts';
import { fetchRecent, pushFixes } from './push.ts';
import { suggest, withdrawSuggestions } from './suggest.ts';
import { type Offer, offerOf, ownComments, type Thread } from './thread.ts';

const COMMENTS = '/repos/{owner}/{repo}/issues/{issue_number}/comments';
const COMMENT = '/repos/{owner}/{repo}/issues/comments/{comment_id}';

type Step = PublishStep & { task: string };
type Comment = { comment_id: number; body?: string };

/** Brings one pull request's comment, suggested changes and branch in line with the results for its head. */
export async function offerResults(thread: Thread, tasks: Result[]): Promise<void> {
  const { number, html_url: url, head, state } = thread.pull;
  const [comment] = await commentsOn(thread);
  const isRed = tasks.some(wasRed);
  if (!isRed && (!comment || comment.body === QUIET)) return;

  const steps =
    state !== 'open'
      ? forAll(tasks, 'left-alone', 'The pull request is closed.')
      : isRed
        ? await withScratchGit(thread, (git) => report(thread, git, tasks, comment))
        : await quieten(thread, tasks, comment!);
  for (const step of steps) thread.tell({ ...step, branch: head.ref, number, url });
}

/** A flaky test is not the branch's doing. */
function isSettled({ verdict }: Result): boolean {
  return verdict === 'passed' || verdict === 'flaky';
}

/** A task that broke down before anything failed says nothing about the branch. */
function wasRed(result: Result): boolean {
  const brokeDown = ['error', 'cancelled', 'skipped'].includes(result.verdict);
  return brokeDown ? result.failures.length > 0 : !isSettled(result);
}

function forAll(tasks: Result[], outcome: Step['outcome'], reason: string): Step[] {
  return tasks.map(({ name }) => ({ task: name, outcome, reason }));
}

async function quieten(thread: Thread, tasks: Result[], comment: Comment): Promise<Step[]> {
  const isGreenHead = (result: Result): boolean =>
    isSettled(result) && result.base?.commit === thread.pull.head.sha && !result.base.uncommitted;
  if (tasks.length === 0 || !tasks.every(isGreenHead)) {
    return forAll(tasks, 'left-alone', "These results do not show that the pull request's head is green.");
  }
  if (!thread.dryRun) {
    await withdrawSuggestions(thread);
    await write(thread, QUIET, comment);
  }
  return forAll(tasks, 'resolved', 'The branch is green now, and the comment says only that.');
}

async function report(thread: Thread, git: ScratchGit, tasks: Result[], comment?: Comment): Promise<Step[]> {
  const { destination, push, dryRun, log } = thread;
  const head = thread.pull.head.sha;
  const due = inReadingOrder(tasks).filter((result) => !isSettled(result));
  const recent = await fetchRecent(git, destination.url, head);
  const commits = new Set(due.flatMap(({ base }) => base?.commit ?? []));
  // A `publish` that was stopped after its push finds the head one commit ahead.
  const candidates = push && recent[0]?.isOurs ? recent.slice(0, 2) : recent.slice(0, 1);
  const tested = candidates.find(({ id }) => commits.size === 1 && commits.has(id))?.id;
  if (!tested) return forAll(due, 'outdated', notTheHead([...commits], head));

  let offers: Offer[] = [];
  for (const result of due) offers.push(await offerOf(git, thread.results, result, tested));
  if (push) offers = await pushFixes({ ...thread, git, recent, tested }, offers);
  const hasMoved = offers.some(({ pushed }) => pushed);
  if (tested !== head && !hasMoved) return forAll(due, 'outdated', notTheHead([tested], head));

  const body = commentOn(offers, tasks, tested, destination.run);
  const isNew = body !== comment?.body;
  if (isNew && !dryRun) {
    // The comment has the patch as well, so it must not depend on the review.
    await suggest(git, thread, hasMoved ? [] : offers).catch((error: unknown) =>
      log(`No changes were suggested. ${messageOf(error)}`),
    );
    await write(thread, body, comment);
  }
  return offers.map((offer) => ({ task: offer.result.name, ...(offer.problem ?? stepOf(offer, isNew)) }));
}

function notTheHead(tested: string[], head: string): string {
  const commits = tested.map((commit) => commit.slice(0, 12)).join(', ') || 'no commit';
  return `The results are for ${commits}, and the pull request's head is ${head.slice(0, 12)}. Either the branch has moved, or the job must check out the head in place of the merge commit.`;
}

/** Our own, oldest first. */
async function commentsOn({ pulls: { client, at }, pull }: Thread): Promise<Comment[]> {
  const all = await client.paginate(`GET ${COMMENTS}`, { ...at, issue_number: pull.number, per_page: 100 });
  return (await ownComments(client, all, MARK)).map(({ id, body }) => ({ comment_id: Number(id), body }));
}

async function write(thread: Thread, body: string, existing?: Comment): Promise<void> {
  const { client, at } = thread.pulls;
  if (existing) return void (await client.request(`PATCH ${COMMENT}`, { ...at, ...existing, body }));
  await client.request(`POST ${COMMENTS}`, { ...at, issue_number: thread.pull.number, body });
  // A request that was repeated after a lost answer, or another run, may have made a second one.
  for (const { comment_id } of (await commentsOn(thread)).slice(0, -1))
    await client.request(`DELETE ${COMMENT}`, { ...at, comment_id });
}

function stepOf({ result, pushed, notPushed }: Offer, isNew: boolean): PublishStep {
  if (!isNew) return { outcome: 'unchanged', reason: 'The comment already says this.' };
  if (pushed) return { outcome: 'pushed', reason: `The fix is the commit ${pushed.slice(0, 12)}.` };
  return {
    outcome: 'commented',
    reason: `Its verdict is ${result.verdict}.${notPushed ? ` It was not pushed. ${notPushed}` : ''}`,
  };
}
