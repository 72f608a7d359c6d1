import { excerpt, type Redact } from './excerpt.ts';
import { findMatches, type Match, MAX_MATCHES } from './find-matches.ts';
import { rewrite, splitLines, usualEnding } from './lines.ts';

const MAX_NEAREST_LINES = 30;
const CONTEXT_LINES = 2;

/** Replaces `old` in a file's text, and changes nothing else. Its errors tell the model what to try next. */
export function editText(
  text: string,
  old: string,
  fresh: string,
  multiple: boolean,
  redact: Redact,
): { text: string; where: string } {
  [old, fresh] = old.startsWith('\ufeff') ? [old.slice(1), fresh.replace(/^\ufeff/, '')] : [old, fresh];
  if (old === '') {
    if (text === '') return { text: fresh, where: 'at line 1' };
    throw new Error('old_string is empty. Give the text to replace, or use write_file for the whole file.');
  }
  const matches = findMatches(text, old);
  if (matches.length === 0)
    throw new Error(`old_string was not found, so nothing changed. ${nearestLines(text, old, redact)}`);
  if (matches.length > MAX_MATCHES) throw new Error(`old_string matches over ${MAX_MATCHES} times. Make it longer.`);
  if (matches.length > 1 && !multiple) {
    throw new Error(
      `old_string matches ${matches.length} times, ${where(text, matches)}, so nothing changed. ` +
        'Add the lines around it to make it unique, or set allow_multiple to change them all.',
    );
  }

  const [before, after, ending] = [splitLines(old), splitLines(fresh), usualEnding(text)];
  const replaced: Match[] = [];
  let [result, done] = ['', 0];
  for (const match of matches) {
    if (match.start < done) continue;
    result += text.slice(done, match.start);
    result += rewrite(text.slice(match.start, match.end), before, after, ending, match.reindent);
    done = match.end;
    replaced.push(match);
  }
  result += text.slice(done);
  if (result === text) throw new Error('The file already reads as new_string, so nothing changed.');
  return { text: result, where: where(text, replaced) };
}

function where(text: string, matches: Match[]): string {
  const lines = matches.slice(0, 10).map(({ start }) => text.slice(0, start).split('\n').length);
  const more = matches.length > lines.length ? ` and ${matches.length - lines.length} more` : '';
  return `at line${lines.length > 1 ? 's' : ''} ${lines.join(', ')}${more}`;
}

/** After a miss: the stretch of the file that shares most with what was looked for, ready to be copied. */
function nearestLines(text: string, wanted: string, redact: Redact): string {
  const wantedLines = splitLines(wanted.trim()).slice(0, MAX_NEAREST_LINES);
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
  const first = Math.max(0, bestEnd - wantedLines.length - CONTEXT_LINES) + 1;
  return `Copy it exactly from the file. The nearest lines are:\n${excerpt(text, first, bestEnd + CONTEXT_LINES, redact)}`;
}

function wordsOf(line: string): string[] {
  return line.slice(0, 500).match(/\w+|\S/g) ?? [];
}
