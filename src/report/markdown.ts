import { atMost } from '../task/maps.ts';
import type { Decision, Result, Summary } from '../transcript/format.ts';
import { hasVerifiedPatch } from '../transcript/verdict.ts';
import {
  allFailures,
  costOf,
  grouped,
  inReadingOrder,
  notices,
  overview,
  patchTitle,
  remarks,
  tally,
} from './digest.ts';
import { diagnosticChange, elapsed, spend, testChange } from './figures.ts';
import { fenced, fitted, inline, table } from './markdown-text.ts';
import { visible, withoutStack } from './text.ts';

const MAX_ROWS = 20;
const MAX_TASK_BYTES = 30_000;
const CUT = '_Some of this was left out for length. `report.html` has all of it._';

/** The digest of a run, in at most `maxBytes`: every task's line first, then details while there is room. */
export function summaryMarkdown(
  summary: Summary,
  diffOf: (result: Result) => string | undefined,
  maxBytes: number,
): string {
  function* blocks(): Generator<string> {
    yield `## agent-run: ${tally(summary.tasks)}`;
    yield inline(overview(summary));
    for (const notice of notices(summary.run)) yield `> ${inline(notice, 1000)}`;
    for (const { title, results } of grouped(summary.tasks)) {
      yield `### ${title} (${results.length})`;
      for (let from = 0; from < results.length; from += 100) yield taskTable(results.slice(from, from + 100));
    }
    for (const result of inReadingOrder(summary.tasks).filter(hasDetails)) {
      const open = summary.tasks.length === 1 ? ' open' : '';
      const title = `<code>${inTag(result.name)}</code>: ${result.verdict}`;
      const body = taskMarkdown(result, diffOf(result), MAX_TASK_BYTES);
      yield `<details${open}><summary>${title}</summary>\n\n${body}\n</details>`;
    }
  }
  return fitted(blocks(), maxBytes, CUT);
}

function hasDetails(result: Result): boolean {
  const { changedFiles, denials, checks, usage } = result;
  return (
    [changedFiles, allFailures(result), denials, checks, remarks(result)].some((list) => list.length > 0) ||
    usage.requests > 0
  );
}

/** Markdown's escapes mean nothing inside a block of HTML. */
function inTag(text: string): string {
  return visible(text).replace(/[<>&\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function taskTable(results: Result[]): string {
  if (results.every(({ verdict }) => verdict === 'passed')) return results.map(({ name }) => inline(name)).join(' · ');
  return table(
    ['Task', 'Verdict', 'Why', 'Tests', 'Cost'],
    results.map((result) => [
      `**${inline(result.name)}**`,
      result.verdict,
      inline(result.reason),
      [testChange(result), diagnosticChange(result)].filter(Boolean).join('; '),
      inline(costOf(result)),
    ]),
  );
}

/** One task in at most `maxBytes`. It is also the body of the task's pull request. */
export function taskMarkdown(result: Result, diff: string | undefined, maxBytes: number): string {
  const { verdict, reason, explanation, question, failures, checks, denials, changedFiles } = result;
  const changed = atMost(MAX_ROWS, changedFiles).map((file) => inline(file));
  const blocks = [
    `**${verdict}**: ${inline(reason, 2000)}`,
    question && `**The model asks:** ${inline(question, 2000)}`,
    explanation && `**Cause**, in the model's words, which nothing checks:\n\n> ${inline(explanation, 2000)}`,
    list(remarks(result).map((remark) => inline(remark, 1000))),
    testChange(result) && `**Tests:** ${testChange(result)}`,
    failures.length > 0 && failureTable('Test', failures),
    result.diagnostics &&
      `**Checks:** ${diagnosticChange(result)}\n\n${failureTable('Diagnostic', result.diagnostics.rows)}`,
    checks.length > 0 && `**Verification**\n\n${list(checks.map(checkLine))}`,
    ...denials.slice(0, MAX_ROWS).map(denialBlock),
    changedFiles.length > 0 &&
      `**${hasVerifiedPatch(verdict) ? 'Changed' : patchTitle(verdict)}:** ${changed.join(', ')}`,
    `**Cost:** ${inline(spend(result.usage))}, in ${elapsed(result.timing.total)}`,
    diff && diffBlock(diff, maxBytes / 2),
  ];
  return fitted(blocks, maxBytes, CUT);
}

function list(lines: string[]): string {
  return atMost(MAX_ROWS, lines)
    .map((line) => `- ${line}`)
    .join('\n');
}

function checkLine({ passed, name, detail }: Result['checks'][number]): string {
  return `${passed ? '✓' : '✗ **Failed:**'} ${inline(name)}${detail && `: ${inline(detail)}`}`;
}

function failureTable(kind: string, failures: Result['failures']): string {
  const rows = failures
    .slice(0, MAX_ROWS)
    .map(({ name, before, after, message }) => [
      inline(name, 160),
      before,
      after ?? 'not run',
      inline(withoutStack(message), 160),
    ]);
  if (failures.length > MAX_ROWS) rows.push([`and ${failures.length - MAX_ROWS} more`, '', '', '']);
  return table([kind, 'Before', 'After', 'Failure'], rows);
}

function denialBlock({ tool, subject, stage, reason, allowWith }: Decision): string {
  const cure = allowWith ? `\n\nTo allow it, add this to the task file:\n\n${fenced(allowWith, 'yaml')}` : '';
  return `**Denied** (${stage}): ${inline(`${tool} ${subject}`)} — ${inline(reason)}${cure}`;
}

function diffBlock(diff: string, maxBytes: number): string {
  const bytes = Buffer.from(visible(diff));
  if (bytes.length <= maxBytes) return fenced(diff, 'diff');
  const wholeLines = bytes.toString('utf8', 0, bytes.lastIndexOf('\n', Math.floor(maxBytes)) + 1);
  return `${fenced(wholeLines, 'diff')}\n\n_The diff goes on: the patch file has all of it._`;
}
