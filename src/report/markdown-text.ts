// Untrusted text in GitHub's Markdown: it formats nothing, links nowhere and notifies nobody.
import { fence } from '../brief/layout.ts';
import { oneLine, splitAtCode, visible } from './text.ts';

const MARKUP = /[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[-+=#]|(?<=^\d+)[.)]/gu;

/** GitHub finds mentions, issue numbers and addresses after it has read the escapes, so only a gap stops it. */
const AUTOLINK = /@|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi;

export function inline(text: string, maxChars = 300): string {
  const escaped = (part: string): string => part.replace(MARKUP, '\\$&').replace(AUTOLINK, '$&&#8203;');
  return splitAtCode(oneLine(text, maxChars))
    .map((part, index) => (index % 2 ? `<code>${escaped(part)}</code>` : escaped(part)))
    .join('');
}

export function fenced(text: string, language = 'text'): string {
  return fence([visible(text).trimEnd()], language);
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Joins the blocks that fit in `maxBytes`. Each goes in whole or not at all, so no fence is ever left open. */
export function fitted(blocks: Iterable<string | false | undefined>, maxBytes: number, ifCut: string): string {
  const size = (block: string): number => Buffer.byteLength(block) + 2;
  const kept: string[] = [];
  let room = maxBytes - size(ifCut);
  let cut = false;
  for (const block of blocks) {
    if (!block) continue;
    if (size(block) > room) cut = true;
    else {
      kept.push(block);
      room -= size(block);
    }
  }
  if (cut && room >= 0) kept.push(ifCut);
  return kept.map((block) => `${block}\n`).join('\n');
}
