import { splitLines } from './lines.ts';

export const MAX_MATCHES = 10_000;

export interface Match {
  start: number;
  end: number;
  /** Moves a new line by as much as the file's indentation differs from the model's. */
  reindent?: (line: string) => string;
}

// The look-behinds keep a long run of spaces from taking quadratic time.
const CARRIAGE_RETURNS = /\r(?=\n)/g;
const TRAILING_SPACE = /(?<![ \t])[ \t]+\r?(?=\n)|\r(?=\n)/g;
const OUTER_SPACE = /(?<![^\n])[ \t]+\r?(?=\n)|(?<![^\n])[ \t]+|(?<![ \t])[ \t]+(?:\r?(?=\n)|$)|\r(?=\n)/g;

/**
 * Where `wanted` stands in `text`: exactly, or else but for trailing space, or else but for one shift of all its lines.
 * Nothing looser is tried, since a near miss may be the very difference between `<` and `<=`. Matches may overlap.
 */
export function findMatches(text: string, wanted: string): Match[] {
  for (const ignored of [CARRIAGE_RETURNS, TRAILING_SPACE]) {
    const matches = occurrences(text, wanted, ignored);
    if (matches.length > 0 || wanted.trim() === '') return matches;
  }
  return occurrences(text, wanted, OUTER_SPACE).flatMap((match) => asShiftedLines(text, wanted, match) ?? []);
}

/** Searches with `ignored` taken out of both texts, and maps what it finds back to offsets in `text`. */
function occurrences(text: string, wanted: string, ignored: RegExp): Match[] {
  const haystack = text.replace(ignored, '');
  const needle = wanted.replace(ignored, '');
  const [startOf, endOf] = [offsetsIn(text, ignored), offsetsIn(text, ignored)];
  const matches: Match[] = [];
  for (
    let at = haystack.indexOf(needle);
    at >= 0 && matches.length <= MAX_MATCHES;
    at = haystack.indexOf(needle, at + 1)
  ) {
    matches.push({ start: startOf(at), end: endOf(at + needle.length) });
  }
  return matches;
}

/** Takes rising offsets. One that falls on a gap maps to the gap's start, so a CR stays with its LF. */
function offsetsIn(text: string, ignored: RegExp): (offset: number) => number {
  const gaps = text.matchAll(ignored);
  let gap = gaps.next().value;
  let removed = 0;
  return (offset) => {
    for (; gap && gap.index - removed < offset; gap = gaps.next().value) removed += gap[0].length;
    return offset + removed;
  };
}

function asShiftedLines(text: string, wanted: string, { start, end }: Match): Match | undefined {
  const wantedLines = splitLines(wanted);
  const startsLine = start === 0 || text[start - 1] === '\n' || wantedLines[0]!.trim() === '';
  if (!startsLine) return undefined;
  // Space at the end of `wanted` is only forgiven at the end of a line: `a ` must not match the start of `ab`.
  if (/\S[ \t]+$/.test(wantedLines.at(-1)!) && !/^[ \t]*(\r?\n|$)/.test(text.slice(end))) return undefined;

  const pairs = splitLines(text.slice(start, end))
    .map((line, index) => ({ line, actual: indentOf(line), given: indentOf(wantedLines[index]!) }))
    .filter(({ line }) => line.trim() !== '');
  const { actual, given } = pairs[0]!;
  const added = actual.slice(0, Math.max(0, actual.length - given.length));
  const removed = given.slice(0, Math.max(0, given.length - actual.length));
  if (!pairs.every((pair) => removed + pair.actual === added + pair.given)) return undefined;
  const reindent = (line: string): string =>
    line === '' ? line : added + line.slice(Math.min(removed.length, indentOf(line).length));
  return { start, end, reindent };
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}
