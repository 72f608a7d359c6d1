import { fence } from '../../brief/layout.ts';
import { inline } from '../../report/markdown-text.ts';
import { MAX_BODY_BYTES } from '../description.ts';
import { asText, type Git } from '../signed-in-git.ts';
import type { AppliedPatch } from '../untrusted-patch.ts';
import { DIFF_OPTIONS, type Replacement, replacementsIn } from './replacements.ts';
import { type Offer, ownComments, type Thread } from './thread.ts';

const PULL = '/repos/{owner}/{repo}/pulls/{pull_number}';
const MARK = '<!-- agent-run suggestion ';
/** More than this are easier to take with one command. */
const MOST_SUGGESTIONS = 20;

/** Makes our suggested changes those of `offers`: one review for each patch that lies wholly inside the diff. */
export async function suggest(git: Git, thread: Thread, offers: Offer[]): Promise<void> {
  const due = new Map(
    offers.flatMap(({ result, change, touchesSecret }) =>
      change && !touchesSecret ? [[`${MARK}${change.fingerprint} -->`, { result, change }]] : [],
    ),
  );
  const standing = await withdrawSuggestions(thread, [...due.keys()]);
  const missing = [...due].filter(([mark]) => !standing.includes(mark));
  if (missing.length === 0) return;

  const { client, at } = thread.pulls;
  const [onPull, head] = [{ ...at, pull_number: thread.pull.number }, thread.pull.head.sha];
  // GitHub gives no hunks for a binary or very large file, and lists 3,000 files at most.
  const files = await client.paginate(`GET ${PULL}/files`, { ...onPull, per_page: 100 });
  const diffs = new Map(files.map(({ filename, patch }) => [filename, patch]));
  for (const [mark, { result, change }] of missing) {
    const comments = (await replacementsOf(git, head, change, diffs))?.map(({ path, from, to, lines }) => ({
      ...{ path, body: `${mark}\n\n${fence(lines, 'suggestion')}`, line: to, side: 'RIGHT' },
      ...(from < to && { start_line: from, start_side: 'RIGHT' }),
    }));
    if (!comments || comments.length > MOST_SUGGESTIONS) continue;
    if (comments.some(({ body }) => Buffer.byteLength(body) > MAX_BODY_BYTES)) continue;
    const what = result.verdict === 'proposed' ? 'proposal, which is yours to decide on,' : 'fix';
    const how = comments.length > 1 ? ' They were verified together, so take them as one batch.' : '';
    const body = `agent-run's ${what} for **${inline(result.name)}**, as suggested changes.${how}`;
    const review = { ...onPull, commit_id: head, event: 'COMMENT', body, comments } as const;
    // One whose answer was lost may have gone through, and a review cannot be taken back.
    await client.request(`POST ${PULL}/reviews`, { ...review, request: { retries: 0 } });
  }
}

/** Deletes our suggestions but for those of the `kept` patches, and gives the ones of these that still stand. */
export async function withdrawSuggestions({ pulls, pull }: Thread, kept: string[] = []): Promise<string[]> {
  const { client, at } = pulls;
  const all = await client.paginate(`GET ${PULL}/comments`, { ...at, pull_number: pull.number, per_page: 100 });
  const comments = await ownComments(client, all, MARK);
  const hasReplies = (id: unknown): boolean => all.some(({ in_reply_to_id }) => in_reply_to_id === id);
  const standing = kept.filter((mark) => {
    // An outdated comment has no line. One that was answered stays, and says nothing of the present patch.
    const current = comments.filter(({ id, body, line }) => body.startsWith(mark) && (line || !hasReplies(id)));
    return current.length > 0 && current.every(({ line }) => line);
  });
  for (const { id, body } of comments) {
    if (hasReplies(id) || standing.some((mark) => body.startsWith(mark))) continue;
    await client.request('DELETE /repos/{owner}/{repo}/pulls/comments/{comment_id}', { ...at, comment_id: Number(id) });
  }
  return standing;
}

async function replacementsOf(
  git: Git,
  head: string,
  { tree, files }: AppliedPatch,
  diffs: Map<string, string | undefined>,
): Promise<Replacement[] | undefined> {
  const all: Replacement[] = [];
  for (const { path } of files) {
    const diff = asText(await git(['diff-tree', '-p', ...DIFF_OPTIONS, head, tree, '--', `:(literal)${path}`]));
    const replacements = replacementsIn(path, diff, diffs.get(path));
    if (!replacements) return undefined;
    all.push(...replacements);
  }
  return all;
}
