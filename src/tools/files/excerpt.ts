/** Below the length at which `agent/calls.ts` clips a result, with room for redaction to lengthen the text. */
const MAX_CHARS = 40_000;
/** More than the longest secret that spans lines, which is a private key. */
const SECRET_REACH = 10_000;

export type Redact = (text: string) => string;

/** The lines `first` to `last`, or as many as fit, under a header that says how to get the rest. */
export function excerpt(text: string, first: number, last: number, redact: Redact): string {
  const total = linesUpTo(text, text.length);
  if (first > total) throw new Error(`start_line is past the end: the file has ${total} lines.`);
  const from = startOfLine(text, first);
  let to = lineAfter(text, from);
  for (let line = first; line < Math.min(last, total) && lineAfter(text, to) - from <= MAX_CHARS; line++) {
    to = lineAfter(text, to);
  }
  const [start, end] = widened(text, from, to, redact);

  let body = text.slice(start, end).replaceAll('\r\n', '\n');
  if (to - from > MAX_CHARS) {
    body = `${redact(body).slice(0, MAX_CHARS)}\n[Line ${first} is cut short. Use run_shell_command for the rest of it.]`;
  }
  if (start === 0 && end === text.length) return body;
  const upTo = linesUpTo(text, end);
  const next = upTo < Math.min(last, total) ? ` For more, call read_file with start_line ${upTo + 1}.` : '';
  return `[Lines ${linesUpTo(text, start) + 1}-${upTo} of ${total}.${next}]\n${body}`;
}

/** One line, redacted. Where it is part of a longer secret, the placeholder of all of that. */
export function redactedLine(text: string, line: number, redact: Redact): string {
  const from = startOfLine(text, line);
  return redact(text.slice(...widened(text, from, lineAfter(text, from), redact))).replace(/\r?\n$/, '');
}

/** Moves both ends outwards, line by line, until neither splits a secret: only a whole one is recognised. */
function widened(text: string, start: number, end: number, redact: Redact): [number, number] {
  const splitsSecret = (at: number): boolean => {
    const [left, right] = [text.slice(Math.max(0, at - SECRET_REACH), at), text.slice(at, at + SECRET_REACH)];
    return left !== '' && right !== '' && redact(left + right) !== redact(left) + redact(right);
  };
  while (splitsSecret(start)) start = text.slice(0, start - 1).lastIndexOf('\n') + 1;
  while (splitsSecret(end)) end = lineAfter(text, end);
  return [start, end];
}

function lineAfter(text: string, at: number): number {
  return text.indexOf('\n', at) + 1 || text.length;
}

function startOfLine(text: string, line: number): number {
  let start = 0;
  for (let passed = 1; passed < line; passed++) start = lineAfter(text, start);
  return start;
}

function linesUpTo(text: string, end: number): number {
  let count = 0;
  for (let at = 0; at < end; at = lineAfter(text, at)) count++;
  return count;
}
