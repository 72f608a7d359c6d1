// What a run means for the person who reads it. The page, the Markdown and the terminal all say it from here.
import { folderOf } from '../task/folder-name.ts';
import { groupBy, atMost } from '../task/maps.ts';
import { describeFlake, describeProof } from '../transcript/flakes.ts';
import type { Result, RunInfo, Summary, Usage } from '../transcript/format.ts';
import { addUsage, isMissing, NO_USAGE } from '../transcript/result.ts';
import { hasSoundPatch, hasVerifiedPatch, patchName, type Verdict } from '../transcript/verdict.ts';
import { dollars, elapsed, plural, spend } from './figures.ts';
import { shellWord } from './text.ts';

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
  return GROUPS.find((group) => group.verdicts.includes(verdict))?.tone ?? 'bad';
}

/** `2 fixed, 1 blocked, 37 passed`. */
export function tally(results: Result[]): string {
  const groups = groupBy(inReadingOrder(results), ({ verdict }) => verdict);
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
    history === 'carried-over' && 'Carried over from an earlier run: the files and the failure are the same.',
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

export function patchTitle(verdict: Verdict): string {
  if (verdict === 'proposed') return 'Proposal, for you to decide';
  return hasVerifiedPatch(verdict) ? 'Patch' : 'Attempt, not to be merged';
}

/** Whether there is a sound patch for the reader's project that `--apply` has not put in already. */
export function awaitsApplying({ verdict, notes }: Result, { demo }: RunInfo): boolean {
  return !demo && hasSoundPatch(verdict) && !notes.some((note) => note.startsWith('Applied'));
}

/** `folder` is the results folder as seen from the repository's root, where the command runs unless `root` is given. */
export function applyCommand(folder: string, { name, verdict }: Result, root?: string): string {
  return `git ${root ? `-C ${shellWord(root)} ` : ''}apply ${shellWord(`${folder}/${folderOf(name)}/${patchName(verdict)}`)}`;
}

export function showCommand(folder: string, task: string): string {
  return `agent-run show ${shellWord(`${folder}/${folderOf(task)}`)}`;
}
