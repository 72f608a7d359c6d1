import { failing, type SuiteRun, type TestCase } from '../suite/suite-run.ts';
import type { Failure } from '../transcript/format.ts';
import { compareRuns } from '../verify/compare.ts';

const MAX_MESSAGE_CHARS = 2000;

/** Each test that failed before or after, with how it fared in both. */
export function failuresOf(before: SuiteRun, after: SuiteRun | undefined, redact: (text: string) => string): Failure[] {
  const row = ({ name, file, line, message }: TestCase, was: Failure['before'], is: Failure['after']): Failure => ({
    name,
    file,
    line,
    message: redact(message ?? '').slice(0, MAX_MESSAGE_CHARS),
    before: was,
    after: is,
  });
  if (!after) return failing(before).map((test) => row(test, 'failed', null));

  const { mended, stillFailing, broken, skipped } = compareRuns(before, after);
  const fates = new Map<string, Failure['after']>([
    ...mended.map(({ id }) => [id, 'passed'] as const),
    ...stillFailing.map(({ id }) => [id, 'failed'] as const),
    ...skipped.map(({ id }) => [id, 'skipped'] as const),
  ]);
  const earlier = new Map(before.tests?.map(({ id, status }) => [id, status]));
  return [
    ...failing(before).map((test) => row(test, 'failed', fates.get(test.id) ?? 'absent')),
    ...broken.map((test) => row(test, earlier.get(test.id) ?? 'absent', 'failed')),
  ];
}
