// What agent-run's own pull requests say: branch names, titles and bodies.
import { createHash } from 'node:crypto';
import { taskMarkdown } from '../report/markdown.ts';
import { ownName } from '../report/merged-names.ts';
import type { Result } from '../transcript/format.ts';
import type { Text } from './pull-requests.ts';
import type { AppliedPatch } from './untrusted-patch.ts';

export const BRANCH_PREFIX = 'agent-run/';
/** GitHub takes 65,536 characters; the rest is for our own lines. */
export const MAX_BODY_BYTES = 60_000;

export const UNCOMMITTED =
  '> [!WARNING]\n> The tree that this fix was verified on had uncommitted changes, which are not part of this pull request.';

const PROPOSAL =
  '> [!IMPORTANT]\n> This is a proposal. Everything passes with it, but it holds a decision that is yours to make: see "To decide" below.';

/** What a later run must know about a pull request. It is a comment at the top of the body, before any untrusted text. */
interface Mark {
  /** The verdict, or `withdrawn` once agent-run has closed the pull request itself. */
  state: string;
  fingerprint: string;
  /** The commit that the fix was verified on. */
  tested: string;
}

const MARK = /<!-- agent-run ([a-z]+) ([0-9a-f]+) ([0-9a-f]+) -->/;

export function readMark(body?: string | null): Mark | undefined {
  const [, state, fingerprint, tested] = MARK.exec(body ?? '') ?? [];
  return state && fingerprint && tested ? { state, fingerprint, tested } : undefined;
}

function writeMark({ state, fingerprint, tested }: Mark): string {
  return `<!-- agent-run ${state} ${fingerprint} ${tested} -->`;
}

export function branchOf(task: string): string {
  const slug = slugOf(task);
  const suffix = slug === task ? '' : `-${createHash('sha256').update(task).digest('hex').slice(0, 8)}`;
  return BRANCH_PREFIX + slug + suffix;
}

/** Valid in a branch name, and unable to mention a person or an issue in a title or a commit message. */
function slugOf(task: string): string {
  const words = task.normalize('NFKD').replace(/\p{M}/gu, '').match(/\w+/g) ?? ['task'];
  return words
    .join('-')
    .replace(/\b(gh)-(?=\d)/gi, '$1')
    .slice(0, 100);
}

export function describeFix(result: Result, change: AppliedPatch, commits: { tested: string; tip: string }): Text {
  const { tested, tip } = commits;
  const changedFiles = change.files.map((file) => file.path);
  const moved = `> [!NOTE]\n> This fix was verified on ${tested}. The base branch has since moved to ${tip}, where the patch applies cleanly but was not tested.`;
  const body = [
    writeMark({ state: result.verdict, fingerprint: change.fingerprint, tested }),
    ...(result.verdict === 'proposed' ? [PROPOSAL] : []),
    ...(tested === tip ? [] : [moved]),
    ...(result.base?.uncommitted ? [UNCOMMITTED] : []),
    taskMarkdown({ ...result, changedFiles }, undefined, MAX_BODY_BYTES).trimEnd(),
    '---',
    `agent-run verified this patch on ${tested}, and keeps the pull request up to date until someone pushes to its branch. If you close it, the same fix is not proposed again.`,
  ];
  return { title: titleOf(result), body: body.join('\n\n') };
}

export function titleOf(result: Result): string {
  if (result.verdict === 'proposed') return `Decide on a proposal for the failing tests (${slugOf(ownName(result))})`;
  const some = result.verdict === 'partial' ? 'some of ' : '';
  return `Fix ${some}the failing tests (${slugOf(ownName(result))})`;
}

export function describeWithdrawal(body: string, why: string): string {
  const note = `> [!NOTE]\n> Closed by agent-run: ${why}.`;
  return body.replace(MARK, `${writeMark({ ...readMark(body)!, state: 'withdrawn' })}\n\n${note}`);
}
