// A pull request that somebody else opened, and what there is to offer on it.
import { readDiff } from '../../report/read-diff.ts';
import type { Result } from '../../transcript/format.ts';
import { isRedacted } from '../../transcript/redactor.ts';
import { hasSoundPatch } from '../../transcript/verdict.ts';
import type { Client } from '../client.ts';
import { type Publishing, type PublishStep, stepOfError } from '../publication.ts';
import type { PullRequest } from '../pull-requests.ts';
import type { ScratchGit } from '../scratch-git.ts';
import { asText } from '../signed-in-git.ts';
import { type AppliedPatch, applyTo, type Patch, readPatch } from '../untrusted-patch.ts';

export interface Thread extends Publishing {
  pull: PullRequest;
}

interface Comment {
  body?: string;
  user: { login: string; type: string } | null;
}

/** Those of our own comments that start with `mark`. */
export async function ownComments<Each extends Comment>(client: Client, all: Each[], mark: string): Promise<Each[]> {
  const marked = all.filter(({ body }) => body?.startsWith(mark));
  // Anyone can copy a mark. A workflow's or an App's token writes as a bot, and may not ask who it is.
  const byPerson = marked.some(({ user }) => user?.type !== 'Bot');
  const me = byPerson ? await client.request('GET /user').catch(() => undefined) : undefined;
  return marked.filter(({ user }) => (me ? user?.login === me.data.login : user?.type === 'Bot'));
}

/** What there is to offer for one task that is not green. */
export interface Offer {
  result: Result;
  patch?: Patch;
  change?: AppliedPatch;
  /** Git's own account of `change`, or the run's redacted one when it `touchesSecret`. */
  diff?: string;
  /** Whether a secret stands in or beside the changed lines. Only the run knew what is one. */
  touchesSecret?: boolean;
  /** The commit that put it on the branch. */
  pushed?: string;
  /** Why a fix that was to be pushed was not. */
  notPushed?: string;
  problem?: PublishStep;
}

export async function offerOf(git: ScratchGit, results: string, result: Result, tested: string): Promise<Offer> {
  if (!hasSoundPatch(result.verdict)) return { result };
  try {
    const patch = await readPatch(results, result);
    const change = await applyTo(git, tested, patch);
    if (change) {
      const logged = readDiff(results, result) ?? '';
      if (isRedacted(logged)) return { result, patch, change, diff: logged, touchesSecret: true };
      const diff = asText(await git(['diff-tree', '-p', '-M', tested, change.tree]));
      return { result, patch, change, diff };
    }
    const reason = 'The patch does not apply to the commit that was tested. Did that tree have uncommitted changes?';
    return { result, problem: { outcome: 'outdated', reason } };
  } catch (error) {
    return { result, problem: stepOfError(error) };
  }
}
