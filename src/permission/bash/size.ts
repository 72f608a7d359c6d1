// Limits that keep the time for one decision small, whatever the command.

const MAX_BYTES = 100_000;
/** Scripts inside scripts (`eval`, `bash -c`) are read again at each level. */
const MAX_CHARACTERS_READ = 3 * MAX_BYTES;
const MAX_BRACKET_DEPTH = 40;
const MAX_EXPANSIONS = 500;

/** In levels of the syntax tree. One `$(…)` takes five. */
export const MAX_DEPTH = 100;
export const MAX_PARTS = 500;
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
    if (mark.length > 1 && ++expansions > MAX_EXPANSIONS)
      throw new Error(`it has more than ${MAX_EXPANSIONS} expansions`);
  }
}
