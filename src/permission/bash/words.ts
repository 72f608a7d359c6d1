import type { Assignment, Word as SyntaxWord, WordPart } from 'unbash';
import { literal, unknown, type Word } from './line.ts';

const MAX_ALTERNATIVES = 64;
const HOME = /^\$(HOME|\{HOME(:?\?[^}$`]*)?\})$/;
/** These are always a number, so they can hide nothing. */
const EXIT_STATUS = /^\$(\?|\{\?\}|\{PIPESTATUS\[\d\]\})$/;

/** The words that bash would make of one written word, as far as that can be told without running anything. */
export function expand(node: SyntaxWord | Assignment): Word[] {
  if (node.type === 'Assignment') {
    const [value, ...more] = node.value.type === 'Word' && !node.index && !node.append ? expand(node.value) : [];
    return [value && more.length === 0 ? { ...value, text: `${node.name}=${value.text}` } : unknown(node.text)];
  }
  return node.parts ? join(node.parts) : [literal(node.value)];
}

function join(parts: readonly WordPart[]): Word[] {
  let words = [literal('')];
  for (const part of parts) {
    const endings = alternativesOf(part);
    const isFew = words.length * endings.length <= MAX_ALTERNATIVES;
    words = words.flatMap((word) => (isFew ? endings : [unknown(part.text)]).map((ending) => concat(word, ending)));
  }
  return words;
}

function concat(start: Word, end: Word): Word {
  const kind = start.kind === 'unknown' || end.kind === 'literal' ? start.kind : end.kind;
  return { text: start.text + end.text, kind };
}

function alternativesOf(part: WordPart): Word[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return [literal(part.value)];
    case 'AnsiCQuoted':
      return [literal(part.value.split('\0')[0] ?? '')];
    case 'DoubleQuoted':
    case 'LocaleString':
      return join(part.parts);
    case 'Glob':
      return [{ text: part.text, kind: /[$`'"\\]/.test(part.text) ? 'unknown' : 'glob' }];
    case 'BraceExpansion': {
      const items = part.text.slice(1, -1).split(',');
      const isPlain = items.length > 1 && items.every((item) => /^[\p{L}\p{N}_./~=*?@+:-]+$/u.test(item));
      return isPlain
        ? items.map((text) => ({ text, kind: /[*?]/.test(text) ? 'glob' : 'literal' }))
        : [unknown(part.text)];
    }
    default:
      if (HOME.test(part.text)) return [literal('~')];
      return [EXIT_STATUS.test(part.text) ? literal('$?') : unknown(part.text)];
  }
}
