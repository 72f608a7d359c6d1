import { type Block, blockAt } from '../../brief/blocks.ts';
import { beginning } from '../../brief/layout.ts';
import { type Change, textOf } from '../../workspace/change.ts';
import { makePatch } from '../../workspace/patch.ts';
import { changedFunctions } from './excerpts.ts';
import type { Subject } from './request.ts';

const MAX_PART_CHARS = 40_000;
/** In each part, for the changed functions. */
const CONTEXT_CHARS = 9000;
/** A tool wrote it, and its start shows what moved. */
const MAX_LOCKFILE_BYTES = 3000;

/** Its first line and its number of lines on each side. */
interface Hunk {
  oldAt: number;
  olds: number;
  newAt: number;
  news: number;
  text: string;
}

export interface Part {
  changes: Change[];
  diff: string;
}

/** The patch as unified diffs of a size that a model reads well. They are made afresh, so they hold nobody's prose. */
export async function partsOf(changes: readonly Change[], { tree, protection, redact }: Subject): Promise<Part[]> {
  const whole = (await makePatch(tree.root, changes)).toString();
  const context = changedFunctions(changes, CONTEXT_CHARS * Math.ceil(whole.length / MAX_PART_CHARS));
  const parts: Part[] = [{ changes: [], diff: '' }];
  for (const section of whole.split(/(?<=\n)(?=diff --git )/)) {
    const header = section.slice(0, section.indexOf('\n') + 1);
    const own = changes.filter(({ path }) => header.includes(` a/${path} `) || header.endsWith(` b/${path}\n`));
    const around = context.filter(({ path }) => header === `diff --git a/${path} b/${path}\n`);
    const after = textOf(own.find(({ path }) => path === around[0]?.path)?.after);
    const text = redact(widened(section, around, after).replace(/(?<=\n)GIT binary patch\n[^]*/, '[binary content]\n'));
    const isLockfile = own.length > 0 && own.every(({ path }) => protection.roleOf(path) === 'lockfile');
    for (const [index, piece] of piecesOf(isLockfile ? `${beginning(text, MAX_LOCKFILE_BYTES)}\n` : text).entries()) {
      if (parts.at(-1)!.diff && parts.at(-1)!.diff.length + piece.length > MAX_PART_CHARS)
        parts.push({ changes: [], diff: '' });
      const part = parts.at(-1)!;
      part.changes.push(...own.filter((change) => !part.changes.includes(change)));
      part.diff += index > 0 && !part.diff ? header + piece : piece;
    }
  }
  return parts;
}

/** One file's diff, with these blocks of the file as further context, so that no line of a function is sent twice. */
function widened(diff: string, blocks: Block[], after: string): string {
  const [header = '', ...hunks] = diff.split(/(?<=\n)(?=@@ -)/);
  if (blocks.length === 0 || hunks.length === 0 || header.includes('\ndeleted file')) return diff;
  const lines = after.split('\n');
  const wide: Hunk[] = [];
  let [oldAt, newAt] = [1, 1];

  function add(olds: number, news: number, text: string): void {
    const open = wide.at(-1);
    if (open && open.newAt + open.news === newAt)
      Object.assign(open, { olds: open.olds + olds, news: open.news + news, text: open.text + text });
    else wide.push({ oldAt, newAt, olds, news, text });
  }
  function addContextUpTo(end: number): void {
    for (; newAt < end; oldAt++, newAt++) if (blockAt(blocks, newAt)) add(1, 1, ` ${lines[newAt - 1]}\n`);
  }

  for (const hunk of hunks) {
    const [, olds = '1', start, news = '1'] = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(hunk)!;
    addContextUpTo(Number(start));
    add(Number(olds), Number(news), hunk.slice(hunk.indexOf('\n') + 1));
    [oldAt, newAt] = [oldAt + Number(olds), newAt + Number(news)];
  }
  addContextUpTo(lines.length + 1);
  return header + wide.map((h) => `@@ -${h.oldAt},${h.olds} +${h.newAt},${h.news} @@\n${h.text}`).join('');
}

/** Cuts one file's diff at its hunks, and a hunk only if it is too long for a part. */
function piecesOf(diff: string): string[] {
  const lines = new RegExp(`[^]{1,${MAX_PART_CHARS}}(?:\\n|$)|[^]{${MAX_PART_CHARS}}`, 'g');
  return diff.length <= MAX_PART_CHARS ? [diff] : diff.split(/^(?=@@ -)/m).flatMap((hunk) => hunk.match(lines) ?? []);
}
