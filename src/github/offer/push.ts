import { messageOf } from '../../task/errors.ts';
import { titleOf } from '../description.ts';
import { isFork } from '../pull-requests.ts';
import { pushWithLease } from '../remote.ts';
import { COMMITTER, commitTree, type ScratchGit } from '../scratch-git.ts';
import type { Git } from '../signed-in-git.ts';
import { applyTo } from '../untrusted-patch.ts';
import type { Offer, Thread } from './thread.ts';

/** A push can start another run, and that one another push. */
const MOST_IN_A_ROW = 2;

interface Commit {
  id: string;
  tree: string;
  isOurs: boolean;
}

interface Target extends Thread {
  git: ScratchGit;
  /** The head and its first parents. */
  recent: Commit[];
  /** The head, or its parent when the head is an earlier push of these very results. */
  tested: string;
}

/** Fetches the head and as many of its first parents as a push must know, newest first. */
export async function fetchRecent(git: Git, url: string, head: string): Promise<Commit[]> {
  await git(['fetch', '--quiet', '--no-tags', `--depth=${MOST_IN_A_ROW}`, '--', url, head]);
  const format = '--format=%H %T %ce';
  const log = await git(['log', `-${MOST_IN_A_ROW}`, '--first-parent', '--no-show-signature', format, head, '--']);
  return log.split('\n').map((line) => {
    const [id = '', tree = '', committer] = line.split(' ');
    return { id, tree, isOurs: committer === COMMITTER.email };
  });
}

/** Commits the `fixed` patches to the pull request's branch, as one commit. Each of their offers says how that went. */
export async function pushFixes(target: Target, offers: Offer[]): Promise<Offer[]> {
  const fixes = offers.filter(({ result, change }) => change && result.verdict === 'fixed');
  const left = new Map<Offer, string>();
  const applied = new Set<string>();
  let tree = target.tested;
  for (const offer of fixes) {
    const { identity } = offer.change!;
    if (offer.result.base?.uncommitted) left.set(offer, 'It was verified on a tree with uncommitted changes.');
    else if (!applied.has(identity)) {
      const next = await applyTo(target.git, tree, offer.patch!);
      if (next) applied.add(identity);
      else left.set(offer, "It conflicts with another task's fix.");
      tree = next?.tree ?? tree;
    }
  }
  const taken = fixes.filter((offer) => !left.has(offer));
  const ending = taken.length > 0 ? await push(target, tree, taken) : {};
  return offers.map((offer) => ({ ...offer, ...(taken.includes(offer) ? ending : { notPushed: left.get(offer) }) }));
}

async function push(target: Target, tree: string, taken: Offer[]): Promise<Partial<Offer>> {
  const { git, destination, pull, recent, tested, dryRun } = target;
  if (pull.head.sha !== tested && recent[0]?.tree === tree) return { pushed: pull.head.sha };
  const notPushed = await whyNotPush(target);
  if (notPushed) return { notPushed };

  const commit = await commitTree(git, tree, tested, messageFor(target, taken));
  try {
    if (!dryRun) await pushWithLease(git, destination.url, pull.head.ref, commit, tested);
    return { pushed: commit };
  } catch (error) {
    const cure = 'Has the branch moved, is it protected, or does the token lack "contents: write"?';
    return {
      notPushed: `The push was refused. ${cure}`,
      problem: { outcome: 'failed', reason: `${cure} ${messageOf(error)}` },
    };
  }
}

async function whyNotPush({ pull, pulls, recent, tested }: Target): Promise<string | undefined> {
  if (pull.head.sha !== tested) return 'The branch has moved.';
  if (isFork(pull)) return "The branch is a fork's.";
  if (pull.head.ref === (await pulls.defaultBranch())) return 'The branch is the default branch.';
  const isLooping = recent.length === MOST_IN_A_ROW && recent.every(({ isOurs }) => isOurs);
  return isLooping ? `The branch's last ${MOST_IN_A_ROW} commits are already agent-run's.` : undefined;
}

function messageFor({ pull, tested }: Target, taken: Offer[]): string {
  const titles = taken.map(({ result }) => titleOf(result));
  const what =
    titles.length === 1
      ? `${titles[0]}\n\nVerified by agent-run on ${tested}.`
      : `Fix the failing tests\n\n${titles.join('\n')}\n\nVerified by agent-run on ${tested}, each by itself.`;
  // Dependabot stops rebasing a branch that has other commits, unless they say this.
  return `${what}\n${pull.user?.login === 'dependabot[bot]' ? '\n[dependabot skip]\n' : ''}`;
}
