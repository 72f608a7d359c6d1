// Diagnostics as the model sees them: by cause, and a batch at a time.
import { clip } from '../sandbox/capture.ts';
import { ANY_TOOL } from './diagnostics.ts';
import { type Diagnostic, diagnosticsOf, isUnread, type SuiteRun } from './suite-run.ts';

const MAX_CAUSES_NAMED = 12;
const MAX_TAIL_CHARS = 400;

/** The same words from the same rule, in any file. */
const causeOf = ({ path: [command, tool, , rule, message] }: Diagnostic): string =>
  tool ? `${[tool, rule].filter(Boolean).join(' ')}: ${message}` : `\`${command}\` fails`;

/** The commonest cause first, since one edit may mend all of it. */
function byCause(diagnostics: Diagnostic[]): Diagnostic[][] {
  return [...Map.groupBy(diagnostics, causeOf).values()].sort((a, b) => b.length - a.length);
}

/** In the order in which they are shown. */
export const inBatches = (diagnostics: Diagnostic[]): Diagnostic[] => byCause(diagnostics).flat();

/** As many as fit, each with its line, and a count of the rest. Those that `before` lacks come first. */
export function diagnosticText(run: SuiteRun, maxChars: number, before = run): string {
  const all = diagnosticsOf(run);
  if (all.length === 0) return '';
  // The test command may run the same linter as a check.
  const places = Map.groupBy(
    all.filter((each) => !isUnread(each)),
    ({ path, line }) => String([...path.slice(1), line]),
  );
  const read = [...places.values()].map((same) => same.at(-1)!);
  const old = new Set(diagnosticsOf(before).map(({ id }) => id));
  const groups = [false, true].flatMap((isOld) => byCause(read.filter(({ id }) => old.has(id) === isOld)));
  const share = Math.floor(maxChars / (all.filter(isUnread).length + (read.length > 0 ? 2 : 0)));
  const outputs = [
    ...all.filter(isUnread).map(({ name, message = '' }) => `FAIL ${name}\n${clip(message, share)}`),
    ...endings(run),
  ];
  const room = maxChars - outputs.join('\n\n').length;
  return clip([read.length > 0 && batchOf(groups, room), ...outputs].filter(Boolean).join('\n\n'), maxChars);
}

/** What was read of an unknown tool may not be what failed it. */
function endings({ checks = [] }: SuiteRun): string[] {
  return checks
    .filter(({ diagnostics }) => diagnostics[0]?.path[1] === ANY_TOOL)
    .map(({ command, output }) => `The output of \`${command}\` ends:\n${output.trim().slice(-MAX_TAIL_CHARS)}`);
}

function batchOf(groups: Diagnostic[][], maxChars: number): string {
  const entries = groups.flatMap((group) => group.map((each, index) => ({ each, text: entryOf(each, index === 0) })));
  const isAll = entries.reduce((sum, { text }) => sum + text.length + 1, 0) < maxChars;
  let room = isAll ? maxChars : maxChars * 0.7;
  const shown = entries.filter(({ text }, index) => (room -= text.length + 1) >= 0 || index === 0);
  const rest = byCause(entries.slice(shown.length).map(({ each }) => each));
  const counts = rest.slice(0, MAX_CAUSES_NAMED).map((group) => {
    const files = [...new Set(group.map(({ path }) => path[2]))];
    return `${group.length} × ${causeOf(group[0]!).slice(0, 120)} (${files[0]}${files.length > 1 ? ` and ${files.length - 1} more` : ''})`;
  });
  const later = `\nMend these first. ${entries.length - shown.length} more will follow, among them:`;
  return [...shown.map(({ text }) => text), ...(rest.length > 0 ? [later, ...counts] : [])].join('\n').trim();
}

/** The first of a cause is given in full, and the others by their place and line. */
function entryOf(diagnostic: Diagnostic, isFirst: boolean): string {
  const { path, line, message = '' } = diagnostic;
  const [said, ...more] = message.split('\n');
  const place = `${path[2]}${line ? `:${line}` : ''}`;
  if (isFirst) return [`\n${place} ${[path[1], path[3]].filter(Boolean).join(' ')}: ${said}`, ...more].join('\n');
  return `${place} the same ${more.findLast((each) => each.startsWith('> ')) ?? ''}`.trimEnd();
}
