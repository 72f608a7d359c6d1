// One transcript as `agent-run show` prints it.
import { rulesThatAllow } from '../transcript/denials.ts';
import type { Decision, Event, Result, StoredTranscript } from '../transcript/format.ts';
import { echoesOfDenials, isNews, stageOf } from './describe.ts';
import { diffLines, type DiffLine } from './diff-lines.ts';
import { gistOfFailure, statusBefore, markOf, messagesOf, remarks, toneOf } from './digest.ts';
import { clock, diagnosticChange, elapsed, spend, testChange } from './figures.ts';
import { nextStep, patchTitle, TO_ALLOW } from './next-step.ts';
import { detailsOf } from './step-details.ts';
import { eventLine, noticeLines, type Paint } from './terminal.ts';
import { oneLine, visible } from './text.ts';

const MAX_FAILURES = 20;
const DIFF_STYLES: Partial<Record<DiffLine['kind'], Parameters<Paint>[0]>> = {
  file: 'strong',
  header: 'quiet',
  hunk: 'accent',
  added: 'good',
  removed: 'bad',
};

/** `folder` is the results folder as seen from the repository's root. */
export function transcriptLines(
  { result, events }: StoredTranscript,
  full: boolean,
  paint: Paint,
  folder: string,
): string[] {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', paint('strong', title), ...lines] : [];
  const { name, verdict, reason, explanation, checks, denials, usage, timing } = result;
  const diff = events.findLast((event) => event.type === 'patch')?.diff;
  const run = events.find((event) => event.type === 'start')?.run;
  const { advice, command } = nextStep(result, folder, run) ?? {};
  const spent = `tests ${elapsed(timing.tests)}, model ${elapsed(timing.model)}, tools ${elapsed(timing.tools)}`;
  return [
    `${paint('strong', oneLine(name))}  ${paint(toneOf(verdict), verdict)}`,
    ...indented(reason, 0),
    paint('quiet', `${spend(usage)} · ${elapsed(timing.total)} (${spent})`),
    ...noticeLines(run, paint),
    ...section(
      'Notes',
      remarks(result).flatMap((remark) => indented(remark, 2)),
    ),
    ...section('Next', [...indented(advice, 2), ...indented(command, 2).map((line) => paint('accent', line))]),
    ...section("Cause, in the model's words", indented(explanation, 2)),
    ...section(patchTitle(result), diff ? paintDiff(diff, paint) : []),
    ...section('Tests', failureLines(testChange(result), result.failures, result, full, paint)),
    ...section('Checks', failureLines(diagnosticChange(result), result.diagnostics?.rows ?? [], result, full, paint)),
    ...section(
      'Verification',
      checks.map((check) => {
        const { sign, tone } = markOf(check);
        return `  ${paint(tone, sign)} ${oneLine(check.name)}${check.detail && `: ${oneLine(check.detail, 1500)}`}`;
      }),
    ),
    ...section('Denied', denialLines(denials, paint)),
    ...section('Timeline', timelineLines(events, full, paint)),
  ];
}

export function denialLines(denials: Decision[], paint: Paint): string[] {
  const rules = rulesThatAllow(denials).join('\n');
  return [
    ...denials.flatMap((denial) => [
      `  ${paint('bad', oneLine(denial.tool))} ${paint('quiet', `(${stageOf(denial)})`)}`,
      ...indented(denial.subject, 4).map((line) => paint('accent', line)),
      ...indented(denial.reason, 4),
    ]),
    ...indented(rules && TO_ALLOW, 2),
    ...indented(rules, 4),
  ];
}

function indented(text: string | undefined, spaces: number): string[] {
  const lines = text ? visible(text).trimEnd().split('\n') : [];
  return lines.map((line) => ' '.repeat(spaces) + line);
}

function paintDiff(diff: string, paint: Paint): string[] {
  return diffLines(diff).map(({ kind, text }) => paint(DIFF_STYLES[kind], visible(text)));
}

function failureLines(
  change: string,
  failures: Result['failures'],
  result: Result,
  full: boolean,
  paint: Paint,
): string[] {
  const shown = full ? failures : failures.slice(0, MAX_FAILURES);
  const more = failures.length - shown.length;
  return [
    ...indented(change, 2),
    ...shown.flatMap((failure) => {
      const { name, after } = failure;
      const fate = statusBefore(failure, result) + (after ? ` → ${after}` : '');
      const whole = messagesOf(failure).map(({ from, text }) => (from ? `${from}: ${text}` : text));
      return [
        `  ${paint(after === 'passed' ? 'good' : 'bad', fate)}  ${oneLine(name, 400)}`,
        ...indented(full ? whole.join('\n') : oneLine(gistOfFailure(failure)), 4).map((line) => paint('quiet', line)),
      ];
    }),
    ...indented(more > 0 ? `and ${more} more, which --full lists` : '', 2),
  ];
}

function timelineLines(events: Event[], full: boolean, paint: Paint): string[] {
  const started = Date.parse(events[0]?.time ?? '');
  const isEcho = echoesOfDenials();
  const shown = full ? events : events.filter((event) => !isEcho(event) && isNews(event) && event.type !== 'phase');
  return shown.flatMap((event) => [
    `${paint('quiet', clock(Date.parse(event.time) - started).padStart(5))}  ${eventLine(event, paint)}`,
    ...(full ? detailsOf(event) : []).flatMap(({ title, text }) => [
      `${' '.repeat(9)}${paint('quiet', oneLine(title))}`,
      ...indented(text, 0).map((line) => `${' '.repeat(9)}${paint('quiet', '│')} ${line}`),
    ]),
  ]);
}
