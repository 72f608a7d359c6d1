/** Below the loop's own limit, with room for redaction to lengthen the text. */
const MAX_CHARS = 40_000;
/** More than the longest secret that spans lines, which is a private key. */
const SECRET_REACH = 10_000;

/** The lines `first` to `last`, or as many as fit, under a header that says how to get the rest. */
export function excerpt(text: string, first: number, last: number, redact: (text: string) => string): string {
  const lineAfter = (at: number): number => text.indexOf('\n', at) + 1 || text.length;
  const lineBefore = (at: number): number => text.slice(0, at - 1).lastIndexOf('\n') + 1;
  const linesUpTo = (end: number): number => {
    let count = 0;
    for (let at = 0; at < end; at = lineAfter(at)) count++;
    return count;
  };
  const splitsSecret = (at: number): boolean => {
    const [left, right] = [text.slice(Math.max(0, at - SECRET_REACH), at), text.slice(at, at + SECRET_REACH)];
    return left !== '' && right !== '' && redact(left + right) !== redact(left) + redact(right);
  };

  const total = linesUpTo(text.length);
  if (first > total) throw new Error(`start_line is past the end: the file has ${total} lines.`);
  let start = 0;
  for (let line = 1; line < first; line++) start = lineAfter(start);
  let end = lineAfter(start);
  for (let line = first; line < Math.min(last, total) && lineAfter(end) - start <= MAX_CHARS; line++)
    end = lineAfter(end);
  const isOneLongLine = end - start > MAX_CHARS;
  while (splitsSecret(start)) start = lineBefore(start);
  while (splitsSecret(end)) end = lineAfter(end);

  let body = text.slice(start, end).replaceAll('\r\n', '\n');
  if (isOneLongLine) {
    body = `${redact(body).slice(0, MAX_CHARS)}\n[Line ${first} is cut short. Use run_shell_command for the rest of it.]`;
  }
  if (start === 0 && end === text.length) return body;
  const upTo = linesUpTo(end);
  const next = upTo < Math.min(last, total) ? ` For more, call read_file with start_line ${upTo + 1}.` : '';
  return `[Lines ${linesUpTo(start) + 1}-${upTo} of ${total}.${next}]\n${body}`;
}
