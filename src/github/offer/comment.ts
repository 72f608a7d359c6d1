// The one comment that a pull request gets.
import { fence } from '../../brief/layout.ts';
import { tally } from '../../report/digest.ts';
import { fitted, inline } from '../../report/markdown-text.ts';
import { taskMarkdown } from '../../report/markdown.ts';
import { applyCommand } from '../../report/next-step.ts';
import type { Result } from '../../transcript/format.ts';
import { MAX_BODY_BYTES, UNCOMMITTED } from '../description.ts';
import { survivesAsText } from './replacements.ts';
import type { Offer } from './thread.ts';

export const MARK = '<!-- agent-run comment -->';
export const QUIET = `${MARK}\n\n✓ agent-run: this branch is green now.`;

const LEAST_TASK_BYTES = 8000;
const CUT = "_More tasks were left out for length. The run's results have all of them._";

/** `run` is the address of the workflow run that holds the results. */
export function commentOn(offers: Offer[], tasks: Result[], tested: string, run: string | undefined): string {
  const room = Math.max(LEAST_TASK_BYTES, (MAX_BODY_BYTES - 1000) / offers.length);
  const pushed = new Set(offers.flatMap(({ pushed, change }) => (pushed ? [change?.identity] : [])));
  const blocks = [
    MARK,
    `## agent-run: ${tally(tasks)}`,
    `On ${tested}${run ? `, in [this run](${run})` : ''}.`,
    pushed.size > 1 ? 'The pushed fixes were verified one by one, and not together.' : '',
    ...offers.map((offer) => section(offer, room)),
  ];
  return fitted(blocks, MAX_BODY_BYTES, CUT).trimEnd();
}

/** Half of the room is for the patch. */
function section(offer: Offer, maxBytes: number): string {
  const { result, change, diff, touchesSecret, pushed } = offer;
  const command = pushed || touchesSecret ? undefined : commandThatHolds(diff, maxBytes / 2);
  const advice = [
    `**What to do:** ${whatToDo(offer)}`,
    change && result.base?.uncommitted && UNCOMMITTED,
    change && !pushed && (command ?? commandFromResults(result)),
  ].filter((block) => typeof block === 'string');
  const lead = [`### ${inline(result.name)}`, ...advice].join('\n\n');
  const changedFiles = change?.files.map(({ path }) => path) ?? result.changedFiles;
  const evidence = taskMarkdown(
    { ...result, changedFiles },
    command ? undefined : diff,
    maxBytes - Buffer.byteLength(lead) - 10,
  );
  return `${lead}\n\n${evidence.trimEnd()}`;
}

function whatToDo({ result, change, pushed, notPushed, problem }: Offer): string {
  if (pushed) return `pull. The fix is on this branch, as ${pushed}.`;
  if (!change) {
    const why = problem ? `the patch cannot be offered. ${inline(problem.reason, 500)}` : 'there is no verified patch.';
    return `look into this yourself: ${why}`;
  }
  if (result.verdict === 'proposed') {
    return "decide on the points below. If you agree, apply this proposal from the repository's root. It is never pushed for you.";
  }
  const first = result.verdict === 'partial' ? 'apply this fix for some of the failures' : 'apply this fix';
  return `${first}, from the repository's root.${notPushed ? ` It was not pushed. ${notPushed}` : ''}`;
}

/** The diff and the command in one, to be copied whole. No line that git writes in a diff can end the here-document. */
function commandThatHolds(diff: string | undefined, maxBytes: number): string | undefined {
  if (!diff || Buffer.byteLength(diff) > maxBytes || !survivesAsText(diff) || /^Binary files /m.test(diff))
    return undefined;
  return fence(["git apply <<'PATCH'", diff, 'PATCH'], 'diff');
}

function commandFromResults(result: Result): string {
  const command = fence([applyCommand('agent-run-results', result)], 'sh');
  return `A comment cannot hold this patch exactly, so download the run's results first.\n\n${command}`;
}
