import { parse, type AndOr, type Command, type Redirection, type SyntaxNode } from 'unbash';
import { absolute, SOMEWHERE } from '../paths.ts';
import { literal, programOf, textsOf, unknown, type Line, type Part, type Word } from './line.ts';
import { checkSize, MAX_DEPTH, MAX_PARTS, MAX_WORDS_READ, TOO_DEEP } from './size.ts';
import { childrenOf, syntaxError, unplainSyntax } from './syntax.ts';
import { expand } from './words.ts';
import { innerCommands, type Inner } from './wrappers.ts';

const MAX_DIRECTORIES = 16;

interface Context {
  /** The text that the positions of nodes refer to. */
  source: string;
  depth: number;
  /** Commands whose output is the standard input here. */
  piped: Part[];
}

/** Finds every command that `source` would run from `directory`. It runs nothing, and never throws. */
export function parseLine(source: string, directory: string): Line {
  const reader = new LineReader(directory);
  try {
    reader.script(source, { source, depth: 0, piped: [] });
  } catch (error) {
    reader.line.error = error instanceof RangeError ? TOO_DEEP : (error as Error).message;
  }
  return reader.line;
}

class LineReader {
  readonly line: Line = { parts: [] };
  /** Where the shell may be by now. */
  private here: string[];
  private charactersRead = 0;
  private wordsRead = 0;

  constructor(directory: string) {
    this.here = [directory];
  }

  script(source: string, context: Context): void {
    checkSize(source, (this.charactersRead += source.length));
    this.visit(parse(source), { ...context, source });
  }

  /** Returns the parts that it found under `node`. */
  private visit(node: SyntaxNode, outer: Context): Part[] {
    if (outer.depth > MAX_DEPTH) throw new Error(TOO_DEEP);
    const context = {
      ...outer,
      depth: outer.depth + 1,
      source: (node.type === 'Script' && node.source) || outer.source,
    };
    const first = this.line.parts.length;
    const before = this.here;
    const doubt = unplainSyntax(node);
    if (doubt) this.line.doubt ??= `the line has ${doubt}`;
    const error = syntaxError(node, context.source);
    if (error) this.line.error ??= `it is not valid bash: ${error}`;

    if (node.type === 'Command') this.command(node, context);
    else if (node.type === 'AndOr') this.chain(node, context);
    else if (node.type === 'Pipeline') {
      for (const stage of node.commands)
        this.visit(stage, { ...context, piped: [...outer.piped, ...this.line.parts.slice(first)] });
    } else if (node.type === 'Redirected') {
      const { part } = this.redirected(node.redirects, context);
      this.visit(node.command, { ...context, piped: part.piped });
      this.add(part);
    } else {
      for (const child of childrenOf(node)) this.visit(child, context);
    }
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') this.here = before;
    return this.line.parts.slice(first);
  }

  /** After `cd x &&` the shell is surely in x. After `cd x;` or `cd x ||` it may still be where it was. */
  private chain({ commands, operators }: AndOr, context: Context): void {
    let possible = this.here;
    commands.forEach((command, index) => {
      const from = this.here;
      const last = this.visit(command, context).at(-1);
      possible = union(possible, this.here);
      const isSure = command.type === 'Command' && command.name?.text === 'cd' && operators[index - 1] !== '||';
      if (operators[index] !== '&&') this.here = possible;
      else if (isSure && last) this.here = destinations(last.words, from);
    });
  }

  private command(node: Command, context: Context): void {
    const assignments = node.prefix.filter((item) => item.type === 'Assignment');
    const written = node.name ? [node.name, ...node.args] : [];
    this.countWords(assignments.length + written.length);
    const substituted = [...assignments, ...written].flatMap((word) => this.visit(word, context));
    const { part, input } = this.redirected(node.redirects, context);
    const command = { ...part, substituted, lead: assignments.flatMap(expand), words: written.flatMap(expand) };
    this.run(command, input, context);
  }

  /** A part with no words yet, and the text that a here-document or here-string gives it. */
  private redirected(redirects: readonly Redirection[], context: Context): { part: Part; input?: Word } {
    const piped = [...context.piped, ...redirects.flatMap((redirect) => this.visit(redirect, context))];
    const part: Part = { words: [], lead: [], reads: [], writes: [], directories: this.here, piped, substituted: [] };
    let input: Word | undefined;
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        const { text, parts = [] } = redirect.body;
        input = parts.some(({ type }) => type !== 'Literal') ? unknown(text) : literal(text);
        continue;
      }
      const targets = redirect.target ? expand(redirect.target) : [];
      if (redirect.type === 'HereString') input = targets[0];
      else if (redirect.operator.endsWith('&') && /^(\d+-?|-)$/.test(targets[0]?.text ?? '')) continue;
      else (redirect.operator.includes('>') ? part.writes : part.reads).push(...targets);
    }
    if (input?.kind === 'unknown') this.line.doubt ??= 'the line has input with expansions in it';
    return { part, input };
  }

  /** Adds a command, and those that it starts in turn. */
  private run(part: Part, input: Word | undefined, outer: Context): void {
    if (outer.depth > MAX_DEPTH) throw new Error(TOO_DEEP);
    const context = { ...outer, depth: outer.depth + 4, piped: part.piped };
    this.countWords(part.words.length);
    const inners = innerCommands(part.words);
    this.add(inners[0]?.wrapping === 'transparent' ? { ...part, incidental: true } : part);
    if (['cd', 'pushd', 'popd'].includes(programOf(part.words)))
      this.here = union(this.here, destinations(part.words, this.here));
    for (const inner of inners) this.runInner(part, inner, input, context);
  }

  private runInner(outer: Part, { wrapping, runs }: Inner, input: Word | undefined, context: Context): void {
    if (Array.isArray(runs) && wrapping === 'transparent') {
      const lead = [...outer.lead, ...outer.words.slice(0, -runs.length)];
      return this.run({ ...outer, lead, words: runs }, input, context);
    }
    const inner = { ...outer, lead: [], reads: [], writes: [], incidental: outer.incidental || wrapping === 'runner' };
    if (Array.isArray(runs)) return this.run({ ...inner, words: runs }, input, context);
    const script = runs === 'stdin' ? (input ?? echoed(outer.piped)) : runs.script;
    if (script.kind !== 'literal') this.add({ ...inner, words: [unknown(script.text || '(input)')], substituted: [] });
    // A script with holes in it is still read for the commands that it does show, and need not be valid as it stands.
    const { error } = this.line;
    this.script(script.text, context);
    if (script.kind !== 'literal') this.line.error = error;
  }

  private countWords(count: number): void {
    if ((this.wordsRead += count) > MAX_WORDS_READ) throw new Error('it has too many words');
  }

  private add(part: Part): void {
    if (this.line.parts.push(part) > MAX_PARTS) throw new Error(`it has more than ${MAX_PARTS} commands`);
  }
}

/** What a shell reads from a pipe is never certain, but `echo` shows it well enough to refuse. */
function echoed(piped: Part[]): Word {
  const words = piped.findLast(({ words }) => ['echo', 'printf'].includes(programOf(words)))?.words ?? [];
  const text = textsOf(words.slice(1)).join(' ');
  return unknown(text.replace(/^((-[neE]+|%s\S*) )+/, '').replaceAll('\\n', '\n'));
}

function destinations(words: Word[], from: string[]): string[] {
  const [target = literal('~'), ...more] = words.slice(1).filter(({ text }) => !/^(-[LPe]+|--)$/.test(text));
  if (programOf(words) === 'popd' || target.kind !== 'literal' || target.text === '-' || more.length > 0)
    return [SOMEWHERE];
  return union(from.map((directory) => absolute(directory, target.text)));
}

function union(...lists: string[][]): string[] {
  const all = [...new Set(lists.flat())];
  return all.length > MAX_DIRECTORIES ? [SOMEWHERE, ...all.slice(1 - MAX_DIRECTORIES)] : all;
}
