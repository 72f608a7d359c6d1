import { atMost } from '../task/maps.ts';
import { rulesThatAllow } from '../transcript/denials.ts';
import type { Decision, Result, Summary } from '../transcript/format.ts';
import { hasVerifiedPatch } from '../transcript/verdict.ts';
import {
  allFailures,
  costOf,
  gistOfFailure,
  grouped,
  inReadingOrder,
  statusBefore,
  markOf,
  notices,
  overview,
  remarks,
  tally,
} from './digest.ts';
import { diagnosticChange, elapsed, spend, testChange } from './figures.ts';
import { fenced, fitted, inline, table } from './markdown-text.ts';
import { nextStep, patchTitle, TO_ALLOW } from './next-step.ts';
import { visible } from './text.ts';

const MAX_ROWS = 20;
const MAX_TASK_BYTES = 30_000;
const CUT = '_Some of this was left out for length. `report.html` has all of it._';

/** The digest of a run, in at most `maxBytes`: every task's line first, then details while there is room. */
export function summaryMarkdown(
  summary: Summary,
  diffOf: (result: Result) => string | undefined,
  maxBytes: number,
  folder: string,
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
      const { advice, command } = nextStep(result, folder, summary.run) ?? {};
      const next = advice && `**Next:** ${inline(advice)}${command ? `\n\n${fenced(command, 'sh')}` : ''}`;
      const body = taskMarkdown(result, diffOf(result), MAX_TASK_BYTES, next);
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
export function taskMarkdown(result: Result, diff: string | undefined, maxBytes: number, next?: string): string {
  const { verdict, reason, explanation, failures, checks, denials, changedFiles } = result;
  const changed = atMost(MAX_ROWS, changedFiles).map((file) => inline(file));
  const rules = rulesThatAllow(denials).join('\n');
  const blocks = [
    `**${verdict}**: ${inline(reason, 2000)}`,
    explanation && `**Cause**, in the model's words, which nothing checks:\n\n> ${inline(explanation, 2000)}`,
    list(remarks(result).map((remark) => inline(remark, 1000))),
    next,
    testChange(result) && `**Tests:** ${testChange(result)}`,
    failures.length > 0 && failureTable('Test', failures, result),
    result.diagnostics &&
      `**Checks:** ${diagnosticChange(result)}\n\n${failureTable('Diagnostic', result.diagnostics.rows, result)}`,
    checks.length > 0 && `**Verification**\n\n${list(checks.map(checkLine))}`,
    ...denials.slice(0, MAX_ROWS).map(denialBlock),
    rules && `${TO_ALLOW}\n\n${fenced(rules, 'yaml')}`,
    changedFiles.length > 0 &&
      `**${hasVerifiedPatch(verdict) ? 'Changed' : patchTitle(result)}:** ${changed.join(', ')}`,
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

function checkLine(check: Result['checks'][number]): string {
  const { sign, word, tone } = markOf(check);
  return `${sign} ${tone === 'good' ? '' : `**${word}:** `}${inline(check.name)}${check.detail && `: ${inline(check.detail, 1500)}`}`;
}

function failureTable(kind: string, failures: Result['failures'], result: Result): string {
  const rows = failures
    .slice(0, MAX_ROWS)
    .map((failure) => [
      inline(failure.name, 160),
      statusBefore(failure, result),
      failure.after ?? 'not run',
      inline(gistOfFailure(failure), 190),
    ]);
  if (failures.length > MAX_ROWS) rows.push([`and ${failures.length - MAX_ROWS} more`, '', '', '']);
  return table([kind, 'Before', 'After', 'Failure'], rows);
}

function denialBlock({ tool, subject, stage, reason }: Decision): string {
  return `**Denied** (${stage}): ${inline(`${tool} ${subject}`)} — ${inline(reason)}`;
}

function diffBlock(diff: string, maxBytes: number): string {
  const bytes = Buffer.from(visible(diff));
  if (bytes.length <= maxBytes) return fenced(diff, 'diff');
  const wholeLines = bytes.toString('utf8', 0, bytes.lastIndexOf('\n', Math.floor(maxBytes)) + 1);
  return `${fenced(wholeLines, 'diff')}\n\n_The diff goes on: the patch file has all of it._`;
}
