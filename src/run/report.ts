import { accountOfKnown } from '../suite/known.ts';
import { countsOf, diagnosticsOf, failing, type SuiteRun, type TestCase } from '../suite/suite-run.ts';
import { folderOf } from '../task/folder-name.ts';
import type { Failure, Result } from '../transcript/format.ts';
import { awaitsReading } from '../transcript/result.ts';
import { hasSoundPatch, patchName } from '../transcript/verdict.ts';
import { compareRuns, diagnosticStatuses } from '../verify/compare.ts';
import type { Conclusion } from '../verify/evidence.ts';
import { concealSecrets } from '../workspace/conceal.ts';
import { hashOfPatch } from '../workspace/patch.ts';
import type { Tree } from '../workspace/tree.ts';
import { nextRecord } from './flake-record.ts';
import { marksForHistory } from './history.ts';
import type { Job } from './job.ts';

const MAX_SHOWN_DIFF = 500_000;
const MAX_MESSAGE_CHARS = 2000;
const MAX_DIAGNOSTIC_ROWS = 200;

type Row = (test: TestCase, before: Failure['before'], after: Failure['after']) => Failure;

/** Writes a task's patch and its result. */
export async function report(job: Job, tree: Tree, conclusion: Conclusion): Promise<Result> {
  const { transcript, earlier } = job;
  const { verdict, question, reruns, history, proposal, findings = [], patch, before, after } = conclusion;
  const { redact } = transcript.redactor;
  const carried = history === 'carried-over' ? earlier : undefined;
  const changedFiles = carried?.result.changedFiles ?? patch?.changes.map((change) => change.path) ?? [];
  const diff = carried?.patch ?? patch?.diff;
  const saved = diff && concealSecrets(diff, patch?.changes ?? [], transcript.redactor);
  const checks = [...findings];
  const way = ` Read ${folderOf(job.task.name)}/${patchName(verdict)} in the results, and take it with \`git apply\` if you agree.`;
  const reason = conclusion.reason + (!carried && awaitsReading({ ...conclusion, checks }) ? way : '');
  const base = await marksForHistory(job, tree, conclusion);
  const row: Row = ({ name, file, line, message = '' }, was, is) => {
    return { name, file, line, message: redact(message).slice(0, MAX_MESSAGE_CHARS), before: was, after: is };
  };

  for (const finding of findings) transcript.record({ type: 'check', ...finding });
  if (diff && saved) {
    const shown = redact(diff.toString());
    // A sound patch adds no secret and must apply to the byte; any other may hold one.
    const redacted = redact(saved.toString());
    transcript.save(patchName(verdict), hasSoundPatch(verdict) || redacted === saved.toString() ? saved : redacted);
    transcript.record({ type: 'patch', files: changedFiles, diff: shown.slice(0, MAX_SHOWN_DIFF) });
  }
  return transcript.finish({
    ...{ verdict, reason, question, reruns, history, proposal, changedFiles, base, checks },
    ...(carried && { denials: carried.result.denials }),
    explanation: carried?.result.explanation ?? patch?.explanation,
    flakes: conclusion.flakes,
    hunt: conclusion.hunt,
    flakeRecord: nextRecord(job.pastFlakes.suspects, conclusion),
    inherited: conclusion.inherited,
    culprit: conclusion.culprit ?? (history && earlier?.result.culprit),
    patchHash: saved && hashOfPatch(saved),
    tests: { before: countsOf(before), after: after?.focused ? null : countsOf(after) },
    known: before && accountOfKnown(after && !after.focused ? after : before, job.task),
    failures: before ? failuresOf(before, after, row) : [],
    diagnostics: before && diagnosticsIn(before, after, row),
  });
}

function diagnosticsIn(before: SuiteRun, after: SuiteRun | undefined, row: Row): Result['diagnostics'] {
  const [earlier, later] = [diagnosticsOf(before), after && diagnosticsOf(after)];
  if (earlier.length === 0 && !later?.length) return undefined;
  const fateOf = after && diagnosticStatuses(after);
  const ids = new Set(earlier.map(({ id }) => id));
  const rows = [
    ...(later ?? []).filter(({ id }) => !ids.has(id)).map((each) => row(each, 'absent', 'failed')),
    ...earlier.map((each) => row(each, 'failed', fateOf ? (fateOf(each) ?? 'absent') : null)),
  ];
  // What is still there matters most.
  rows.sort((a, b) => Number(a.after === 'passed') - Number(b.after === 'passed'));
  return { before: earlier.length, after: later?.length ?? null, rows: rows.slice(0, MAX_DIAGNOSTIC_ROWS) };
}

/** Each test that failed before or after, with how it fared in both. */
function failuresOf(before: SuiteRun, after: SuiteRun | undefined, row: Row): Failure[] {
  if (!after) return failing(before).map((test) => row(test, 'failed', null));

  const { mended, stillFailing, broken, skipped, added } = compareRuns(before, after);
  const fates = new Map<string, Failure['after']>([
    ...mended.map(({ id }) => [id, 'passed'] as const),
    ...stillFailing.map(({ id }) => [id, 'failed'] as const),
    ...skipped.map(({ id }) => [id, 'skipped'] as const),
  ]);
  const earlier = new Map(before.tests?.map(({ id, status }) => [id, status]));
  // A crash that hid tests has no counterpart in the later run, and stands for itself.
  const later = new Map(stillFailing.filter((test) => !before.tests?.includes(test)).map((test) => [test.id, test]));
  const messageAfter = ({ id }: TestCase): string | undefined =>
    later.has(id) ? row(later.get(id)!, 'failed', 'failed').message : undefined;
  return [
    ...failing(before).map((test) => ({
      ...row(test, 'failed', fates.get(test.id) ?? 'absent'),
      messageAfter: messageAfter(test),
    })),
    ...broken.map((test) => row(test, earlier.get(test.id) ?? 'absent', 'failed')),
    ...added.filter(({ status }) => status === 'failed').map((test) => row(test, 'absent', 'failed')),
  ];
}
