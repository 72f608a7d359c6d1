// The pieces that progress and `show` both print.
import path from 'node:path';
import { styleText } from 'node:util';
import type { Environment } from '../task/task.ts';
import { rulesThatAllow } from '../transcript/denials.ts';
import type { Event, Result, RunInfo, Summary } from '../transcript/format.ts';
import { awaitsReading } from '../transcript/result.ts';
import { hasVerifiedPatch, isGreen } from '../transcript/verdict.ts';
import { stepOf, isNews } from './describe.ts';
import {
  costOf,
  grouped,
  inReadingOrder,
  overview,
  reasonAboveRemarks,
  remarks,
  notices,
  toneOf,
  type Tone,
} from './digest.ts';
import { diagnosticChange, elapsed, testChange } from './figures.ts';
import { applyCommand, awaitsApplying, nextStep, showCommand } from './next-step.ts';
import { oneLine, visible, withoutLogCommands } from './text.ts';

const STYLES = { good: 'green', warn: 'yellow', bad: 'red', quiet: 'dim', strong: 'bold', accent: 'cyan' } as const;
const MAX_GREEN_ROWS = 10;
const MAX_COMMANDS = 5;

export type Paint = (style: Tone | 'strong' | 'accent' | undefined, text: string) => string;

/** What `stream` can take: colour, and lines that are redrawn in place. */
export function terminalOf(stream: { isTTY?: boolean }, env: Environment): { color: boolean; live: boolean } {
  const capable = Boolean(stream.isTTY) && env.TERM !== 'dumb';
  const color = env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : capable && !env.NO_COLOR;
  return { color, live: capable && !env.CI };
}

export function painter(color: boolean): Paint {
  return (style, text) => (color && style && text ? styleText(STYLES[style], text, { validateStream: false }) : text);
}

export function columnWidth(cells: string[], most = 40): number {
  return cells.reduce((widest, { length }) => Math.min(most, Math.max(widest, length)), 0);
}

export function printable(lines: string[]): string {
  return withoutLogCommands(lines.map((line) => `${line}\n`).join(''));
}

export function eventLine(event: Event, paint: Paint): string {
  const { label, figures, tone, ...step } = stepOf(event);
  const reason = event.type === 'permission' ? ` — ${oneLine(event.reason, 300)}` : '';
  const text = oneLine(step.text, event.type === 'result' ? 600 : 200) + reason;
  const words = label ? `${paint(tone ?? 'accent', oneLine(label, 80))}${text && `: ${text}`}` : paint(tone, text);
  return `${event.parent ? '  ' : ''}${words}${figures ? paint('quiet', ` (${figures})`) : ''}`;
}

/** One plain line that is safe in any log, or nothing for an event that is not news. */
export function describeEvent(event: Event): string | undefined {
  return isNews(event) ? withoutLogCommands(eventLine(event, painter(false)).trimStart()) : undefined;
}

export function noticeLines(run: RunInfo | undefined, paint: Paint): string[] {
  return notices(run).map((notice) => paint('warn', oneLine(notice, 1000)));
}

/** Every task under what to do about it, the totals, and the next commands to type. `roots` are by task. */
export function closingTable(summary: Summary, out: string, paint: Paint, roots?: Map<string, string>): string[] {
  const nameWidth = columnWidth(summary.tasks.map(({ name }) => name));
  const verdictWidth = columnWidth(summary.tasks.map(({ verdict }) => verdict));

  const rows = (result: Result): string[] => {
    const { name, verdict, reason, timing, denials } = result;
    const facts = [testChange(result), diagnosticChange(result), elapsed(timing.total), costOf(result)]
      .filter(Boolean)
      .join(' · ');
    const cures = verdict === 'blocked' ? rulesThatAllow(denials) : [];
    const next = nextStep(result, out, summary.run);
    const details = [
      verdict === 'passed' ? '' : reasonAboveRemarks(result),
      ...cures.filter((cure) => !reason.includes(cure)).map((cure) => `To allow what was denied: ${cure}`),
      ...remarks(result),
      // The commands come together, below the table.
      next && !next.command ? next.advice : '',
    ];
    return [
      `  ${paint(toneOf(verdict), verdict.padEnd(verdictWidth))}  ${paint('strong', oneLine(name).padEnd(nameWidth))}  ${paint('quiet', facts)}`,
      ...details.filter(Boolean).map((detail) => `${' '.repeat(verdictWidth + 4)}${oneLine(detail, 800)}`),
    ];
  };

  const groups = grouped(summary.tasks).flatMap(({ title, verdicts, results }) => {
    const folded = verdicts.includes('passed') && results.length > MAX_GREEN_ROWS;
    return [paint('strong', `${title} (${results.length})`), ...(folded ? [] : results.flatMap(rows)), ''];
  });
  return [
    ...groups,
    overview(summary),
    ...noticeLines(summary.run, paint),
    '',
    ...nextSteps(summary, out, paint, roots),
  ];
}

function nextSteps({ run, tasks }: Summary, out: string, paint: Paint, roots?: Map<string, string>): string[] {
  const folder = fromHere(out);
  const trouble = inReadingOrder(tasks).find(({ verdict }) => !isGreen(verdict) && verdict !== 'skipped');
  const fixes = tasks.filter((result) => awaitsApplying(result, run) || awaitsReading(result));
  const toRead = trouble ?? (run.replay ? tasks[0] : undefined);

  // Anywhere but at the root, `git apply` passes over the files outside the current folder without a word.
  const apply = (result: Result): string => {
    const root = fromHere(roots?.get(result.name) ?? '.');
    return root === '.' ? applyCommand(folder, result) : applyCommand(path.resolve(out), result, root);
  };
  const step = (label: string, command: string): string =>
    paint('quiet', label.padEnd(9)) + paint('accent', visible(command));
  return [
    step('Report', path.join(folder, 'report.html')),
    ...(toRead ? [step(trouble ? 'See why' : 'See how', showCommand(folder, toRead.name))] : []),
    ...fixes
      .slice(0, MAX_COMMANDS)
      .map((result) => step(hasVerifiedPatch(result.verdict) ? 'Apply' : 'Accept', apply(result))),
    ...(fixes.length > MAX_COMMANDS ? [step('', `and ${fixes.length - MAX_COMMANDS} more, in the report`)] : []),
  ];
}

function fromHere(dir: string): string {
  const relative = path.relative('.', dir) || '.';
  return relative.startsWith('..') ? path.resolve(dir) : relative;
}
