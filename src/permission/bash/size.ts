// Limits that keep the time for one decision small, whatever the command.

const MAX_BYTES = 100_000;
/** Scripts inside scripts (`eval`, `bash -c`) are read again at each level. */
const MAX_CHARACTERS_READ = 3 * MAX_BYTES;
const MAX_BRACKET_DEPTH = 40;
/** The parser may read the rest of the text again for each expansion. */
const MAX_EXPANSIONS_TIMES_LENGTH = 4_000_000;
const MAX_MARKS = 8000;

/** In levels of the syntax tree. One `$(…)` takes five. */
export const MAX_DEPTH = 100;
export const MAX_PARTS = 500;
/** A word counts as written, as expanded, and again in each wrapper that it stands behind. */
export const MAX_WORDS_READ = 6000;
export const TOO_DEEP = 'it is nested too deep';

/** Throws for text on which the parser itself would be slow. It only counts: quotes make no difference here. */
export function checkSize(source: string, charactersRead: number): void {
  if (Buffer.byteLength(source) > MAX_BYTES) throw new Error('it is longer than 100 KB');
  if (charactersRead > MAX_CHARACTERS_READ) throw new Error(TOO_DEEP);
  if (source.includes('\0')) throw new Error('it holds a NUL character');
  let depth = 0;
  let expansions = 0;
  for (const [mark] of source.matchAll(/[$<>]\(|\$[{[]|<<|[(){}]/g)) {
    if (/[({]$/.test(mark)) depth++;
    else if (mark.length === 1 && depth > 0) depth--;
    if (depth > MAX_BRACKET_DEPTH) throw new Error(TOO_DEEP);
    if (mark.length > 1) expansions++;
  }
  const marks = source.match(/["`$|&;<>{*]/g)?.length ?? 0;
  if (marks > MAX_MARKS || expansions * source.length > MAX_EXPANSIONS_TIMES_LENGTH) {
    throw new Error('it has too many quotes, operators and expansions');
  }
}
