// What a run means for the person who reads it. The page, the Markdown and the terminal all say it from here.
import { atMost } from '../task/maps.ts';
import { describeFlake, describeProof } from '../transcript/flakes.ts';
import type { Failure, Finding, Result, Summary, Usage } from '../transcript/format.ts';
import { addUsage, FAILING_TESTS, isMissing, NO_USAGE } from '../transcript/result.ts';
import type { Verdict } from '../transcript/verdict.ts';
import { dollars, elapsed, plural, spend } from './figures.ts';
import { withoutStack } from './text.ts';

const MAX_NAMES = 10;

export type Tone = 'good' | 'warn' | 'bad' | 'quiet';

interface Group {
  title: string;
  tone: Tone;
  verdicts: Verdict[];
}

/** By what to do next, in the order in which to read them. */
const GROUPS: Group[] = [
  { title: 'Needs you', tone: 'warn', verdicts: ['proposed', 'needs-human', 'blocked'] },
  { title: 'Ready to merge', tone: 'good', verdicts: ['fixed', 'partial'] },
  { title: 'Rejected', tone: 'bad', verdicts: ['rejected'] },
  { title: 'Not fixed', tone: 'bad', verdicts: ['not-fixed', 'skipped'] },
  { title: 'Flaky', tone: 'warn', verdicts: ['flaky'] },
  { title: 'Errors', tone: 'bad', verdicts: ['error', 'cancelled'] },
  { title: 'Green', tone: 'quiet', verdicts: ['passed'] },
];

export function grouped(results: Result[]): (Group & { results: Result[] })[] {
  return GROUPS.map((group) => ({
    ...group,
    results: group.verdicts.flatMap((verdict) => results.filter((result) => result.verdict === verdict)),
  })).filter((group) => group.results.length > 0);
}

export function inReadingOrder(results: Result[]): Result[] {
  return grouped(results).flatMap((group) => group.results);
}

export function toneOf(verdict: Verdict): Tone {
  if (verdict === 'partial') return 'warn';
  return GROUPS.find((group) => group.verdicts.includes(verdict))?.tone ?? 'bad';
}

/** `2 fixed, 1 blocked, 37 passed`. */
export function tally(results: Result[]): string {
  const groups = Map.groupBy(inReadingOrder(results), ({ verdict }) => verdict);
  return [...groups].map(([verdict, { length }]) => `${length} ${verdict}`).join(', ') || 'no tasks';
}

export function totals({ run, tasks }: Summary): { expected: number; reported: number; usage: Usage } {
  return {
    expected: new Set([...run.expected, ...tasks.map(({ name }) => name)]).size,
    reported: tasks.filter((result) => !isMissing(result)).length,
    usage: tasks.reduce((sum, result) => addUsage(sum, result.usage), NO_USAGE),
  };
}

/** `40 of 40 tasks reported · 12 requests, 80.1k tokens, $0.21 · 3 min 5 s`. */
export function overview(summary: Summary): string {
  const { expected, reported, usage } = totals(summary);
  const { shard, ms } = summary.run;
  const scope = shard ? ` in shard ${shard.index}/${shard.count}` : '';
  return `${reported} of ${plural(expected, 'task')} reported${scope} · ${spend(usage)} · ${elapsed(ms)}`;
}

/** What a reader must know about the run as a whole. */
export function notices({ replay, notApplied }: Partial<Summary['run']> = {}): string[] {
  return [replay && `This is a replay, and no model was asked: ${replay}`, notApplied].filter(
    (notice) => typeof notice === 'string',
  );
}

/** The rows of a result's tests, then those of its diagnostics. */
export function allFailures({ failures, diagnostics }: Result): Result['failures'] {
  return [...failures, ...(diagnostics?.rows ?? [])];
}

/** A row's messages, the latest first, each with the run that it is from. */
export function messagesOf({ message, messageAfter, before, after }: Failure): { from?: string; text: string }[] {
  if (!after || message === messageAfter)
    return [{ from: after ? 'With and without the patch' : undefined, text: message }];
  const first = { from: before === 'failed' ? 'Without the patch' : 'With the patch', text: message };
  return messageAfter === undefined ? [first] : [{ from: 'With the patch', text: messageAfter }, first];
}

/** The latest message up to its stack trace, labelled if the row still fails. */
export function gistOfFailure(failure: Failure): string {
  const { from, text = '' } = messagesOf(failure)[0] ?? {};
  return `${failure.after === 'failed' && text ? `${from}: ` : ''}${withoutStack(text)}`;
}

/** How a row stood without the patch, with what sets it apart from a plain failure. */
export function statusBefore({ name, before }: Failure, { inherited, flakes }: Result): string {
  if (inherited?.includes(name)) return `${before} (inherited)`;
  return flakes?.some((flake) => flake.name === name) ? `${before} (flaky)` : before;
}

/** A patch that mends only some of the failures passes that check, but earns no tick for it. */
export function markOf({ name, passed, detail }: Finding): { sign: string; word: string; tone: Tone } {
  if (!passed) return { sign: '✗', word: 'Failed', tone: 'bad' };
  const isPartly = name === FAILING_TESTS && detail.includes('still fail');
  return isPartly ? { sign: '◐', word: 'Partly', tone: 'warn' } : { sign: '✓', word: 'Passed', tone: 'good' };
}

/** The reason without a proposal's decisions, which its remarks list. */
export function reasonAboveRemarks({ reason, proposal }: Result): string {
  return proposal ? reason.replace(`: ${proposal.decisions.slice(0, 3).join('; ')}`, '') : reason;
}

/** Things to know about a result that its reason leaves out. */
export function remarks(result: Result): string[] {
  const { history, reruns, verdict, known, notes, proposal } = result;
  const { decisions = [], unlocked = [] } = proposal ?? {};
  return [
    ...decisions.map((decision) => `To decide: ${decision}.`),
    ...unlocked.map(({ file, reason }) => `Why ${file} was unlocked, in the model's words: ${reason}`),
    listed('Tests with a new name or expectation', proposal?.tests, '; '),
    result.culprit && `Broken by commit ${result.culprit.commit.slice(0, 12)}: ${result.culprit.subject}`,
    listed('Failing at the merge base too', result.inherited, '; '),
    history === 'reverified' && "An earlier run's patch was verified again.",
    history === 'carried-over' &&
      'Carried over from an earlier run: the model has already met this failure on the same files.',
    verdict === 'flaky' &&
      reruns &&
      `With no change the tests failed ${times(reruns.failed)} and passed ${times(reruns.passed)}.`,
    ...flakeLines(result),
    listed('Known failures, which did not count', known?.failed),
    listed('Listed as known, but passing', known?.passed),
    listed('Listed as known, but matching no test', known?.unmatched),
    ...notes,
  ].filter((remark) => typeof remark === 'string');
}

function flakeLines({ flakes = [], flakeRecord, hunt }: Result): string[] {
  const lines = flakes.slice(0, MAX_NAMES).map((flake) => {
    const { times = 1 } = flakeRecord?.find(({ id }) => id === flake.id) ?? {};
    const record = times > 1 && `It has been flaky in ${plural(times - 1, 'earlier run')}.`;
    return ['Flaky:', describeFlake(flake), record, flake.proof && describeProof(flake.proof)]
      .filter(Boolean)
      .join(' ');
  });
  if (flakes.length > MAX_NAMES) lines.push(`Flaky too: ${flakes.length - MAX_NAMES} more.`);
  if (hunt && hunt.runs < hunt.wanted && flakes.length > 0)
    lines.push(`The time limit allowed ${hunt.runs} of the ${hunt.wanted} runs that were to look for flaky tests.`);
  return lines;
}

function listed(title: string, names: string[] = [], separator = ', '): string | undefined {
  return names.length > 0 ? `${title}: ${atMost(MAX_NAMES, names).join(separator)}` : undefined;
}

function times(count: number): string {
  return count === 1 ? 'once' : `${count} times`;
}

export function costOf({ usage }: Result): string {
  return usage.requests === 0 ? '' : dollars(usage.cost);
}
