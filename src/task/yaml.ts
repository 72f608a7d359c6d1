import { Composer, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, Parser, visit } from 'yaml';
import type { Document, Node, Scalar, YAMLError } from 'yaml';
import { messageOf } from './errors.ts';
import type { KeyPath } from './problem.ts';

const MAX_DEPTH = 32;
const MAX_TOKENS = 150_000;
const MAX_ALIASES = 5000;
const MAX_EXPANDED = 8_000_000;
const MAX_SYNTAX_ERRORS = 1000;
const PLAIN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)$/;

/** Causes for which the parser's own messages point elsewhere. */
const STRAYS: [RegExp, string][] = [
  [/^```/m, 'a Markdown fence is not part of the file'],
  [/^ *\t(?![\s"\]{}])/m, 'indent with spaces, not tabs'],
  [/(^ *|[:-])\u00a0/m, 'a no-break space stands where a plain one is needed'],
  [/^ *\/[/*]/m, 'a comment starts with #'],
];

export interface ParsedYaml {
  /** Undefined when the text cannot be read as its author meant it. */
  data?: unknown;
  errors: { line: number; message: string }[];
  /** The line of a key, or of the nearest key above it that the text has. */
  lineOf: (path: KeyPath) => number;
}

type Report = (offset: number, message: string) => void;

/** Reads YAML, and so JSON too, refusing what YAML would silently take in another way than it looks. */
export function parseYaml(text: string): ParsedYaml {
  const lines = new LineCounter();
  const errors: ParsedYaml['errors'] = [];
  const report: Report = (offset, message) => errors.push({ line: lines.linePos(offset).line, message });
  const [document, ...more] = compose(text, lines, report);
  const lineOf = (path: KeyPath): number => lines.linePos(offsetOf(document?.contents, path)).line;
  if (!document) return { errors, lineOf };

  const second = more.find(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) report(second.range?.[0] ?? 0, 'a second YAML document starts here. List several tasks under "tasks"');
  const stray = document.errors.length > 0 ? STRAYS.find(([pattern]) => pattern.test(text)) : undefined;
  if (stray) report(text.search(stray[0]), `bad YAML: ${stray[1]}`);
  // One mistake gives several errors on its line, and one of `STRAYS` gives errors to the end of the file.
  for (const error of document.errors.slice(0, stray ? 1 : MAX_SYNTAX_ERRORS)) {
    if (!errors.some(({ line }) => line === lines.linePos(error.pos[0]).line)) report(error.pos[0], explain(error));
  }
  const duplicates = inspect(document, text, report);
  if (errors.length > duplicates) return { errors, lineOf };
  try {
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    checkExpansion(data);
    return { data, errors, lineOf };
  } catch (error) {
    report(0, messageOf(error).replace(/^Excessive alias.*/, `its aliases expand more than ${MAX_ALIASES} times`));
    return { errors, lineOf };
  }
}

/** Feeds the parser token by token, to stop at a limit before the work is done. */
function compose(text: string, lines: LineCounter, report: Report): Document[] {
  const parser = new Parser(lines.addNewLine);
  const tokens = [];
  let count = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) report(parser.offset, `nested more than ${MAX_DEPTH} levels deep`);
    else if (++count > MAX_TOKENS) report(parser.offset, `more than ${MAX_TOKENS} YAML tokens. Split the file`);
    else continue;
    return [];
  }
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'silent' });
  return [...composer.compose([...tokens, ...parser.end()], true, text.length)];
}

function explain({ code, message }: YAMLError): string {
  if (code === 'BLOCK_AS_IMPLICIT_KEY')
    return 'bad YAML: check the indentation, and put a value that holds ": " in quotes';
  return `bad YAML: ${message}${code === 'BAD_SCALAR_START' ? '. Put the value in quotes' : ''}`;
}

/** Returns how many of its reports are of repeated keys, after which the rest of the file still has a meaning. */
function inspect(document: Document, text: string, report: Report): number {
  const anchors = new Set<string>();
  let duplicates = 0;
  visit(document, (_, node) => {
    if (!isNode(node)) return;
    const offset = node.range?.[0] ?? 0;
    if (node.anchor) anchors.add(node.anchor);
    if (node.tag && !PLAIN_TAG.test(node.tag)) {
      report(text.lastIndexOf('!', offset), 'YAML takes an unquoted ! as a tag and drops it. Put the value in quotes');
    }
    if (isMap(node)) {
      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value) && ++duplicates) report(key.range?.[0] ?? 0, `${key.source} is given twice`);
        seen.add(key.value);
      }
    } else if (isScalar(node)) {
      // 1.10 and 007 stay as typed, for where text is wanted. The schema reads numbers from text too.
      if (/number|boolean/.test(typeof node.value) && String(node.value) !== node.source) node.value = node.source;
      if (foldsPromptLine(node, text))
        report(offset, 'YAML joins a ! line here to the lines around it. Start the text with |');
      if (String(node.value).includes('\0')) report(offset, 'holds a NUL character');
    } else if (!isSeq(node) && !anchors.has(node.source)) {
      report(offset, `YAML takes *${node.source} as an alias, and there is no such anchor. Put a glob in quotes`);
    }
  });
  return duplicates;
}

/** In `>` and in plain text of several lines, a command would take prose for its arguments, or never be run. */
function foldsPromptLine({ type, range, value }: Scalar, text: string): boolean {
  if ((type !== 'BLOCK_FOLDED' && type !== 'PLAIN') || !range) return false;
  const written = text.slice(range[0], range[1]).match(/^ *![a-z./].*/gm);
  if (!written) return false;
  const lines = new Set(
    String(value)
      .split('\n')
      .map((line) => line.trim()),
  );
  return written.some((line) => !lines.has(line.trim()));
}

function checkExpansion(data: unknown): void {
  let size = 0;
  const walk = (value: unknown, depth: number): void => {
    size += typeof value === 'string' ? value.length + 20 : 20;
    if (depth > MAX_DEPTH || size > MAX_EXPANDED)
      throw new Error('its aliases refer to themselves or expand past 8 MB');
    if (typeof value === 'object' && value) for (const item of Object.values(value)) walk(item, depth + 1);
  };
  walk(data, 0);
}

function offsetOf(top: Node | null | undefined, path: KeyPath): number {
  let node: unknown = top;
  let offset = top?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    // A single value stands for a list of one, so an index may have no node of its own.
    node = isSeq(node) ? node.items[Number(step)] : typeof step === 'number' ? node : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
