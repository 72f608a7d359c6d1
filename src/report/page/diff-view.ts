import { diffLines, type DiffLine } from '../diff-lines.ts';
import { el, inParts, type Child } from './dom.ts';

const LINES_AT_ONCE = 400;

/** Of git's header, only what the file's name does not say. */
const TELLING_HEADER = /^(new|deleted|old|rename|copy|GIT binary|Binary)\b/;

export function diffView(diff: string): Child {
  const files: DiffLine[][] = [];
  for (const line of diffLines(diff)) {
    if (line.kind === 'file' || files.length === 0) files.push([]);
    files.at(-1)?.push(line);
  }
  return inParts(files, 30, fileView);
}

function fileView(all: DiffLine[]): HTMLElement {
  const title = all.find(({ kind }) => kind === 'file')?.text.slice('diff --git '.length) ?? 'Patch';
  const lines = all.filter(({ kind, text }) => (kind === 'header' ? TELLING_HEADER.test(text) : kind !== 'file'));
  const count = (wanted: DiffLine['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
  return el(
    'figure.diff',
    el(
      'figcaption',
      el('b', /^a\/(.+) b\/\1$/.exec(title)?.[1] ?? title),
      el('span.good', `+${count('added')}`),
      el('span.bad', `−${count('removed')}`),
    ),
    inParts(lines, LINES_AT_ONCE, (line, index) => lineView(line, counterpart(lines, index))),
  );
}

function lineView({ kind, text, before, after }: DiffLine, other: DiffLine | undefined): HTMLElement {
  const isCode = before !== undefined || after !== undefined;
  const code = other ? withChangeMarked(text.slice(1), other.text.slice(1)) : text.slice(isCode ? 1 : 0);
  return el(
    `div.line.${kind}`,
    el('span.number', String(before ?? '')),
    el('span.number', String(after ?? '')),
    el('span.sign', isCode && text.charAt(0)),
    el('code', code),
  );
}

/** The other half of a change that replaces exactly one line. */
function counterpart(lines: DiffLine[], index: number): DiffLine | undefined {
  const at = lines[index]?.kind === 'added' ? index - 1 : index;
  const [above, removed, added, below] = [-1, 0, 1, 2].map((offset) => lines[at + offset]);
  const lone =
    above?.kind !== 'removed' && removed?.kind === 'removed' && added?.kind === 'added' && below?.kind !== 'added';
  if (!lone) return undefined;
  return at === index ? added : removed;
}

function withChangeMarked(text: string, other: string): Child {
  const words = (line: string): string[] => line.match(/\w+|[^]/gu) ?? [];
  const [own, theirs] = [words(text), words(other)];
  const shorter = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shorter && own[start] === theirs[start]) start++;
  while (end < shorter - start && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (from: number, to?: number): string => own.slice(from, to).join('');
  return [part(0, start), el('mark', part(start, own.length - end)), part(own.length - end)];
}
