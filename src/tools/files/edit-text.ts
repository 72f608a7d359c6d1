import type { Redact } from './excerpt.ts';
import { findMatches, MAX_MATCHES, type Match } from './find-matches.ts';
import { rewrite, splitLines, usualEnding } from './lines.ts';
import { nearestLines } from './nearest-lines.ts';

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
