// Calls written as code, as in `replace(file_path='a.js', allow_multiple=True)`.
import type { ToolDeclaration } from '../../transcript/format.ts';
import { parseLoosely } from './arguments.ts';

const START = /(?<![.\w])(\w+)\(\s*\{?/g;
const ARGUMENT = /\s*(\w+)\s*[=:]\s*("(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|-?\d+|[Tt]rue|[Ff]alse)\s*(?:,|(?=[})]))/y;
const END = /\s*\}?\s*\)/y;

export interface KeywordCall {
  start: number;
  name: string;
  arguments: Record<string, unknown>;
}

/** Only a tool's name with nothing but named literals counts, since the text may also quote the project's code. */
export function keywordCalls(text: string, tools: readonly ToolDeclaration[]): KeywordCall[] {
  const calls: KeywordCall[] = [];
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (let opening; (opening = take(START));) {
    const name = opening[1]!;
    if (!tools.some((tool) => tool.name === name)) continue;
    const entries: [string, unknown][] = [];
    for (let argument; (argument = take(ARGUMENT));) entries.push([argument[1]!, valueOf(argument[2]!)]);
    const isWhole = entries.length > 0 && entries.every(([, value]) => value !== undefined) && take(END);
    if (isWhole) calls.push({ start: opening.index, name, arguments: Object.fromEntries(entries) });
  }
  return calls;
}

function valueOf(literal: string): unknown {
  const escaped = (): string => literal.slice(1, -1).replace(/\\[^]|"/g, (part) => (part === '"' ? '\\"' : part));
  try {
    return parseLoosely(/^["']/.test(literal) ? `"${escaped()}"` : literal.toLowerCase());
  } catch {
    return undefined;
  }
}
