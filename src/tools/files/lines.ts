export const splitLines = (text: string): string[] => text.split(/\r?\n/);

/** The ending of most lines. */
export function usualEnding(text: string): string {
  let balance = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) balance += text[at - 1] === '\r' ? 1 : -1;
  return balance > 0 ? '\r\n' : '\n';
}

/** `content` as the new text of a file that held `text`, with that file's line endings, its last one included. */
export function overwrite(text: string, content: string): string {
  const forgetsLast = text.endsWith('\n') && content !== '' && !content.endsWith('\n');
  const body = content.replace(/^\ufeff/, '') + (forgetsLast ? '\n' : '');
  return text.includes('\n') ? rewrite(text, splitLines(text), splitLines(body), usualEnding(text)) : body;
}

/**
 * Turns `actual` into the lines `after`. `before` is how the model saw `actual`, line for line.
 * A line that the model kept keeps its own bytes. Any other goes through `adapt`, and ends as the line it replaces.
 */
export function rewrite(
  actual: string,
  before: string[],
  after: string[],
  usual: string,
  adapt = (line: string): string => line,
): string {
  const bodies = splitLines(actual);
  const endings = actual.match(/\r?\n/g) ?? [];
  const origins = align(before, after);
  let cursor = -1;
  const lines = after.map((line, index) => {
    const origin = origins[index];
    cursor = origin ?? cursor + 1;
    const ending = index === after.length - 1 ? '' : (endings[cursor] ?? usual);
    return (origin === undefined ? adapt(line) : bodies[origin]) + ending;
  });
  return lines.join('');
}

/** For each line of `after`, the index of the same line in `before`: the shared start and end, then the rest in order. */
function align(before: string[], after: string[]): (number | undefined)[] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const unused = Map.groupBy([...before.keys()].slice(head, before.length - tail).reverse(), (index) => before[index]);
  return after.map((line, index) => {
    if (index < head) return index;
    return index >= after.length - tail ? index + before.length - after.length : unused.get(line)?.pop();
  });
}
