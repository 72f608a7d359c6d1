// What a task's result does to the pull request that agent-run keeps for it.
import type { Result } from '../../transcript/format.ts';
import { describeFix, describeWithdrawal, readMark } from '../description.ts';
import type { Publisher, PublishStep } from '../publication.ts';
import type { PullRequest, PullRequests } from '../pull-requests.ts';
import type { Branch, Remote } from '../remote.ts';
import { commitTree } from '../scratch-git.ts';
import { type AppliedPatch, applyTo, readPatch } from '../untrusted-patch.ts';

/** Puts a verified patch on the branch `name`, and into its pull request: `open` if there is one. */
export async function propose(
  publisher: Publisher,
  result: Result,
  name: string,
  open: PullRequest | undefined,
): Promise<PublishStep> {
  const { git, remote, pulls } = publisher;
  const patch = await readPatch(publisher.results, result);
  const tested = result.base?.commit;
  if (!tested) return { outcome: 'refused', reason: 'The results do not say which commit was tested.' };
  if (remote.age(tested) === undefined) {
    const reason = `The fix was verified on ${tested.slice(0, 12)}, which is not a recent commit of ${remote.base}. Push it, or pass --base.`;
    return { outcome: 'outdated', reason };
  }
  const change = await applyTo(git, remote.tip, patch);
  if (!change) {
    const why =
      tested === remote.tip
        ? 'Did the tested tree have uncommitted changes?'
        : 'It has moved since the run: run the task again.';
    return { outcome: 'outdated', reason: `The patch does not apply to ${remote.base}. ${why}` };
  }

  const branch = await remote.branch(name);
  const closed = open ? [] : await pulls.list('closed', name);
  const declined = closed.find((pull) => pull.base.ref === remote.base && declines(pull, change, branch));
  if (declined) return { outcome: 'declined', reason: 'A person closed this fix.', pull: declined };
  // A branch that was left behind after a merge holds nobody's unmerged work.
  const spent = closed.some((pull) => pull.merged_at && pull.head.sha === branch?.commit);
  const hindrance = spent ? undefined : whyLeaveAlone(remote, tested, branch, open);
  if (hindrance) return { outcome: 'left-alone', reason: hindrance, pull: open };

  const pushed = !spent && branch?.identity === change.identity;
  const mark = readMark(open?.body);
  if (pushed && mark?.fingerprint === change.fingerprint && mark.state === result.verdict) {
    return { outcome: 'unchanged', reason: 'Its pull request already holds this fix.', pull: open };
  }

  const text = describeFix(result, change, { tested, tip: remote.tip });
  const reason = tested === remote.tip ? text.title : `${text.title}, on top of newer commits of ${remote.base}`;
  const draft = result.verdict === 'proposed';
  // A new proposal must not inherit the approvals of what is ready to merge, and the REST API makes no draft of that.
  const isNewProposal = draft && (mark?.state !== 'proposed' || mark.fingerprint !== change.fingerprint);
  const kept = isNewProposal && !open?.draft ? undefined : open;
  const outcome = kept ? 'updated' : 'opened';
  if (publisher.dryRun) return { outcome, reason, pull: kept };
  if (open && !kept) await close(pulls, open, 'a new proposal takes its place, as a draft');
  if (!pushed || !kept) {
    const message = `${text.title}\n\nVerified by agent-run on ${tested}.\n`;
    await remote.push(name, await commitTree(git, change.tree, remote.tip, message), branch);
  }
  const pull = await (kept ? pulls.edit(kept.number, text) : pulls.open(name, remote.base, text, draft));
  return { outcome, reason, pull };
}

function declines(closed: PullRequest, change: AppliedPatch, branch: Branch | undefined): boolean {
  if (closed.merged_at) return false;
  const mark = readMark(closed.body);
  if (mark) return mark.state !== 'withdrawn' && mark.fingerprint === change.fingerprint;
  // Its description was rewritten, so only the branch can tell which fix it held.
  return closed.head.sha === branch?.commit && branch.identity === change.identity;
}

/** Closes the pull request of a task that passes without it. */
export async function withdraw(
  { remote, pulls, dryRun }: Publisher,
  result: Result,
  pull: PullRequest,
): Promise<PublishStep> {
  const tested = result.base?.commit;
  if (!tested || result.base?.uncommitted || remote.age(tested) === undefined) {
    return { outcome: 'left-alone', reason: `The tests passed, but not on a commit of ${remote.base}.`, pull };
  }
  const branch = await remote.branch(pull.head.ref);
  const hindrance = whyLeaveAlone(remote, tested, branch, pull);
  if (hindrance) return { outcome: 'left-alone', reason: hindrance, pull };

  const mark = readMark(pull.body)!;
  if (mark.state === 'withdrawn') return { outcome: 'left-alone', reason: 'A person reopened its pull request.', pull };

  if (!dryRun) {
    await close(pulls, pull, `the tests pass on ${tested} without this fix`);
    if (branch) await remote.push(pull.head.ref, undefined, branch);
  }
  return { outcome: 'closed', reason: 'The tests pass without the fix.', pull };
}

/** Marks it as closed by agent-run, so that no later run takes that for a person's refusal. */
async function close(pulls: PullRequests, { number, body }: PullRequest, why: string): Promise<void> {
  await pulls.edit(number, { state: 'closed', body: describeWithdrawal(body!, why) });
}

/** Why a result from the commit `tested` must not touch a task's branch and its open pull request, if it must not. */
function whyLeaveAlone(
  remote: Remote,
  tested: string,
  branch: Branch | undefined,
  open: PullRequest | undefined,
): string | undefined {
  if (branch && !branch.ours) return "Its branch holds a person's commits. Merge or delete the branch to hand it back.";
  if (!open) return undefined;
  if (open.base.ref !== remote.base) return `Its pull request is for ${open.base.ref}, not for ${remote.base}.`;
  const mark = readMark(open.body);
  if (!mark) return "A person wrote its pull request's description.";
  const age = (commit: string): number => remote.age(commit) ?? Infinity;
  return age(mark.tested) < age(tested) ? 'Its pull request comes from a later run than these results.' : undefined;
}
