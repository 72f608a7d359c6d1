import type { Block } from './blocks.ts';

/** A block of exactly these lines, which none of them can close. */
export function fence(lines: string[], language = ''): string {
  const runs = lines.flatMap((line) => line.match(/`{3,}/g) ?? []);
  const edge = '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return [edge + language, ...lines, edge].join('\n');
}

/** Text that cannot pass for a part of the message around it. */
export const fenced = (text: string): string => fence([text]);

/** A file's name as a heading. A line break in it must not start a line of the message. */
export function heading(name: string, ...notes: (string | false)[]): string {
  const said = notes.filter(Boolean).join(', ');
  return `## ${/[\x00-\x1f]/.test(name) ? JSON.stringify(name) : name}${said && ` (${said})`}`;
}

/** The chosen blocks of one file, verbatim: each unbroken run of lines under its own heading. */
export function excerpts(name: string, chosen: Block[], lineCount: number, isReadOnly: boolean): string {
  const runs: Block[][] = [];
  for (const block of chosen.toSorted((a, b) => a.first - b.first)) {
    const run = runs.at(-1);
    if (run?.at(-1)?.last === block.first - 1) run.push(block);
    else runs.push([block]);
  }
  return runs
    .map((run) => {
      const [first, last] = [run[0]!.first, run.at(-1)!.last];
      const isPart = first > 1 || last < lineCount;
      const title = heading(name, isPart && `lines ${first}-${last} of ${lineCount}`, isReadOnly && 'read-only');
      return `${title}\n${fenced(run.map((block) => block.text).join('\n'))}`;
    })
    .join('\n');
}

/** The whole lines at the start of a text that fit, with a note when that is not all of it. */
export function beginning(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const note = '[the rest is left out]';
  const kept = Buffer.from(text).toString('utf8', 0, Math.max(0, Math.floor(maxBytes) - note.length));
  return kept.slice(0, kept.lastIndexOf('\n') + 1) + note;
}
