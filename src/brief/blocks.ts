import { type Declaration, declarationOn } from './declaration.ts';

/** Some lines of a file that are shown together or not at all. A file's blocks cover it without overlapping. */
export interface Block extends Partial<Declaration> {
  path: string;
  inTestFile: boolean;
  /** From 1, both included. */
  first: number;
  last: number;
  text: string;
  /** The opening lines of the class, function or group of tests that this is a part of. */
  parent?: Block;
  /** It is a licence or the long comment on the next block, which can be read without it. */
  isDoc?: boolean;
  children: Block[];
}

/** Longer blocks are split into their statements. */
const MAX_CHARS = 1200;
const MAX_DOC_CHARS = 300;
const MAX_LIST = 800;
const MAX_DEPTH = 6;
/** For data and other text that has no structure to split at. */
const MAX_LINES = 40;
const LEAD_IN = /^\s*(?:\/\/|\/\*|\*|#|@|$)/;
const DOC_END = /^\s*(?:\*.*\/\s*$|\/\/)/;
const LICENCE = /^(?=[^]{0,200}(?:copyright|licen[cs]e))(?:\/\*[^]*?\*\/\n|(?:(?:\/\/|#(?=\s)).*\n){4,})/i;
const CONTINUATION = /^\s*(?:[)\]}>{.?:]|(?:else|elif|except|finally|catch|end|where)\b)/;

/** A comment, which may hold stray quotes, or a string, which may run over several lines. */
const QUOTED =
  /\/\/.*|#.*|^[ \t]*\/?\*.*|"""[^]{0,9999}?"""|'''[^]{0,9999}?'''|"[^"\n]{0,200}"|'[^'\n]{0,200}'|(?<=[\w=(,:+ \t])`[^`]{0,9999}`(?=[),;.}\s])/gm;
/** An annotation whose arguments run on to a line of its own depth. */
const LONG_ANNOTATION = /^([ \t]*)(?:@|#\[)[\w.]+\(.*\n(?:\1[ \t].*\n|\n){1,400}\1[\]}]*\).*/gm;
const IN_STRING = ' '.repeat(200);

interface Span {
  start: number;
  end: number;
  /** The first line of code, after any comments and annotations. */
  head: number;
  declared?: Declaration;
}

/** Splits source by its indentation, which works for any language that people format. */
export function blocksOf(path: string, text: string, inTestFile = false): Block[] {
  const lines = text.replace(/\n$/, '').split('\n');
  const indents = indentsOf(text);
  const blocks: Block[] = [];

  function add(start: number, end: number, declared: Declaration | undefined, parent: Block | undefined): Block {
    const text = lines.slice(start, end).join('\n');
    const block: Block = { path, inTestFile, first: start + 1, last: end, text, ...declared, parent, children: [] };
    parent?.children.push(block);
    blocks.push(block);
    return block;
  }

  function spansAt(level: number, from: number, to: number, isLocal: boolean): Span[] {
    const spans: Span[] = [];
    let lastCode = from - 1;
    for (let at = from; at < to; at++) {
      const line = lines[at]!;
      if (indents[at] === Infinity) continue;
      const open = spans.at(-1);
      const isLabel = open?.declared && /^(?!try)\w+:$/.test(line);
      const isStatement = indents[at]! <= level && !CONTINUATION.test(line) && !isLabel;
      const found = isStatement ? declarationOn(line) : undefined;
      // Inside a function, what opens no body is a statement, however much it looks like a declaration.
      const isStep = isLocal && found?.kind !== 'test' && (found?.kind === 'value' || !/[{:]$|=>/.test(line));
      const declared = isStep ? undefined : found;
      const runsOn = open && !declared && !open.declared && lastCode === at - 1 && at - open.head < MAX_LINES / 4;
      if (!open || (isStatement && !runsOn)) {
        let start = lastCode + 1;
        while (open && start < at && lines[start]!.trim() === '') start++;
        if (open) open.end = start;
        spans.push({ start, end: to, head: at, declared });
      }
      lastCode = at;
    }
    return spans.length > 0 ? spans : [{ start: from, end: to, head: from }];
  }

  function split(level: number, from: number, to: number, parent: Block | undefined, depth: number): void {
    const isLocal = parent !== undefined && isInFunction(parent);
    for (const { start: docStart, end, head, declared } of spansAt(level, from, to, isLocal)) {
      const docLines = lines.slice(docStart, head).findLastIndex((line) => DOC_END.test(line)) + 1;
      const isLong = !isLocal && lines.slice(docStart, docStart + docLines).join().length > MAX_DOC_CHARS;
      const start = isLong ? docStart + docLines : docStart;
      if (isLong) add(docStart, start, undefined, parent).isDoc = true;
      const inner = indents
        .slice(head + 1, end)
        .reduce((least, n) => (n > level && n < Math.min(least, IN_STRING.length) ? n : least), Infinity);
      const chars = lines.slice(start, end).reduce((sum, line) => sum + line.length, 0);
      const hasMembers =
        declared?.kind === 'type' || /^\s*(?:describe|suite|context|(?:var|const) \($)/.test(lines[head]!);
      if (inner < Infinity && depth < MAX_DEPTH && (hasMembers || chars > MAX_CHARS)) {
        split(inner, head + 1, end, add(start, head + 1, declared, parent), depth + 1);
      } else if (chars > MAX_CHARS) {
        for (let at = start; at < end; at += MAX_LINES) add(at, Math.min(end, at + MAX_LINES), declared, parent);
      } else {
        add(start, end, declared, parent);
      }
    }
  }

  const licenceLines = Math.min(lines.length - 1, (LICENCE.exec(text)?.[0].split('\n').length ?? 1) - 1);
  if (licenceLines > 0) add(0, licenceLines, undefined, undefined).isDoc = true;
  if (text) split(0, licenceLines, lines.length, undefined, 0);
  return blocks;
}

/** Infinite for what leads in to the next statement. However a string's lines are laid out, they go on with their own. */
function indentsOf(text: string): number[] {
  return text
    .replace(QUOTED, (quoted) => quoted.replaceAll('\n', `\n${IN_STRING}.`))
    .replace(LONG_ANNOTATION, (annotation) => annotation.replace(/.+/g, ''))
    .split('\n')
    .map((line) => (LEAD_IN.test(line) ? Infinity : line.search(/\S/)));
}

function isInFunction(block: Block): boolean {
  return block.kind ? block.kind === 'function' : block.parent !== undefined && isInFunction(block.parent);
}

export function ancestorsOf(block: Block): Block[] {
  return block.parent ? [block.parent, ...ancestorsOf(block.parent)] : [];
}

export const partsOf = (block: Block): Block[] => [block, ...block.children.flatMap(partsOf)];

export const textOf = (blocks: readonly { text: string }[]): string => blocks.map(({ text }) => text).join('\n');

export const bytesOf = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);

/** The largest things that are read whole, each with its blocks: a function of up to `maxBytes`, or a small class. */
export function wholesOf(blocks: Block[], maxBytes: number): Map<Block, Block[]> {
  // The members of a class, a table or a group of tests can each be read alone.
  const isList = ({ kind, text, children }: Block): boolean =>
    children.some((child) => kind === 'type' || (kind === 'value' && !/\bfunc|=>/.test(text)) || child.kind === 'test');
  const fitting = new Set(blocks.filter((each) => bytesOf(partsOf(each)) <= (isList(each) ? MAX_LIST : maxBytes)));
  const code = blocks.filter(({ isDoc }) => !isDoc);
  return Map.groupBy(code, (block) => ancestorsOf(block).findLast((each) => fitting.has(each)) ?? block);
}

export function blockAt(blocks: readonly Block[], line: number): Block | undefined {
  return blocks.find((block) => block.first <= line && line <= block.last);
}

export const isImport = ({ parent, text }: Block): boolean =>
  !parent && /^(?:import|from|use|package|#include) |\brequire\(/m.test(text);

/** A source file may keep its tests in a module of its own. */
export function isTestCode(block: Block): boolean {
  return (
    block.inTestFile ||
    [block, ...ancestorsOf(block)].some(({ kind, name }) => kind === 'type' && /^tests?$/.test(name!))
  );
}

type Lines = Pick<Block, 'first' | 'last'>;

export const distanceBetween = (a: Lines, b: Lines): number => Math.max(0, a.first - b.last, b.first - a.last);

/** The blocks of the function or test that holds this one, the nearest first. */
export function functionAround(block: Block): Block[] {
  const outer = [block, ...ancestorsOf(block)].find(({ kind }) => kind === 'function' || kind === 'test');
  return outer ? partsOf(outer).sort((a, b) => distanceBetween(a, block) - distanceBetween(b, block)) : [block];
}
