import { excerpt, type Redact } from './excerpt.ts';
import { splitLines } from './lines.ts';

const MAX_LINES = 30;
const CONTEXT = 2;

/** After a miss: the stretch of the file that shares most with what was looked for, ready to be copied. */
export function nearestLines(text: string, wanted: string, redact: Redact): string {
  const wantedLines = splitLines(wanted.trim()).slice(0, MAX_LINES);
  const wantedWords = new Set(wantedLines.flatMap(wordsOf));
  const lines = splitLines(text.trimEnd());
  const scores = lines.map((line) => {
    const words = wordsOf(line);
    const shared = words.filter((word) => wantedWords.has(word));
    return shared.length === 0 ? 0 : (new Set(shared).size * shared.length) / words.length;
  });

  let [best, bestEnd, sum] = [0, 0, 0];
  for (const [index, score] of scores.entries()) {
    sum += score - (scores[index - wantedLines.length] ?? 0);
    if (sum > best) [best, bestEnd] = [sum, index + 1];
  }
  if (best === 0) return 'Nothing in the file is like it. Check file_path, and read the file again.';
  const first = Math.max(0, bestEnd - wantedLines.length - CONTEXT) + 1;
  return `Copy it exactly from the file. The nearest lines are:\n${excerpt(text, first, bestEnd + CONTEXT, redact)}`;
}

function wordsOf(line: string): string[] {
  return line.slice(0, 500).match(/\w+|\S/g) ?? [];
}
