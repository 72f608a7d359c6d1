import { joined } from '../ecosystems/registry.ts';
import { clip } from '../sandbox/capture.ts';
import { diagnosticText } from './diagnostic-text.ts';
import { withoutKnown } from './known.ts';
import { diagnosticsOf, failing, type SuiteRun, type TestCase, testsAreRed } from './suite-run.ts';

const MIN_FAILURE_CHARS = 1200;

const FOREIGN_FRAME = joined(({ noise }) => noise?.frame);
const PASSING = joined(({ noise }) => noise?.passing);

/** What failed and why, for the model: no passing tests and no frames of the runner. */
export function failureText(run: SuiteRun, maxChars: number, before?: SuiteRun): string {
  const death = run.serviceDeath ? `${clip(without(run.serviceDeath), Math.floor(maxChars / 4))}\n\n` : '';
  const room = maxChars - death.length;
  const hasMore = hasMoreThanDiagnostics(run);
  const diagnostics = diagnosticText(run, hasMore ? Math.floor(room / 2) : room, before);
  return death + [hasMore && describeRun(run, room - diagnostics.length), diagnostics].filter(Boolean).join('\n\n');
}

/** A package that does not compile has nothing to add to its compile errors. */
function hasMoreThanDiagnostics(run: SuiteRun): boolean {
  if (diagnosticsOf(run).length === 0) return true;
  if (!run.diagnostics?.length) return testsAreRed(run);
  const said = run.diagnostics.map(({ message = '' }) => message.split('\n')[0]!);
  return failing(run).some(({ kind, message }) => kind !== 'made-up' || !said.some((each) => message?.includes(each)));
}

function describeRun(run: SuiteRun, maxChars: number): string {
  const failures = failing(run);
  const ending = run.timedOut ? 'The test command timed out.' : `The test command exited with code ${run.exitCode}.`;
  const output = (room: number): string => clip(without(withoutKnown(run), PASSING), room);
  if (failures.length === 0) return clip(`${ending}\n\n${output(Math.max(0, maxChars - ending.length - 2))}`, maxChars);

  const heading = `${run.timedOut ? `${ending} ` : ''}${failures.length} of ${run.tests?.length} tests failed.`;
  const needsOutput =
    run.timedOut ||
    failures.every(({ message }) => !message) ||
    failures.some(({ kind, message }) => kind === 'made-up' && !message);
  const tail = needsOutput ? `\n\nOutput:\n${output(Math.floor(maxChars / 3))}` : '';
  return clip(
    `${heading}\n\n${describeAll(withoutParents(failures), maxChars - heading.length - tail.length - 2)}${tail}`,
    maxChars,
  );
}

/** A test that failed only because its subtest did has nothing to add. */
function withoutParents(failures: TestCase[]): TestCase[] {
  const parents = new Set(failures.map(({ path }) => String(path.slice(0, -1))));
  return failures.filter(({ path, message }) => message || !parents.has(String(path)));
}

/** Gives as many failures in full as fit, and names the rest. A message that repeats is given once. */
function describeAll(failures: TestCase[], maxChars: number): string {
  const forDetails = maxChars * 0.85;
  const share = Math.floor(Math.max(forDetails / failures.length, Math.min(forDetails / 2, MIN_FAILURE_CHARS)));
  const seen = new Set<string>();
  let text = '';
  for (const [index, { name, file, line, message = '' }] of failures.entries()) {
    const title = `FAIL ${name}${file && file !== name ? ` (${file}${line ? `:${line}` : ''})` : ''}\n`;
    const details = seen.has(message) ? '(the same error as above)' : clip(without(message), share);
    const entry = message && text.length + details.length <= forDetails ? `${title}${details}\n\n` : title;
    if (text.length + entry.length > maxChars - 30) return `${text}... and ${failures.length - index} more`;
    seen.add(message);
    text += entry;
  }
  return text.trimEnd();
}

/** Also drops a first line that the next repeats after the exception's name. */
function without(text: string, noise?: RegExp): string {
  const isNoise = (start: string): boolean => FOREIGN_FRAME.test(start) || Boolean(noise?.test(start));
  return text
    .split('\n')
    .filter((line, at, all) => !isNoise(line.slice(0, 400)) && !(at === 0 && all[1]?.endsWith(`: ${line}`)))
    .join('\n')
    .trim();
}
