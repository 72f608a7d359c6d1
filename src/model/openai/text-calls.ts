// Small models, and servers without the right parser, leave tool calls in the reply's text.
import type { ToolDeclaration } from '../../transcript/format.ts';
import { isObject } from '../json.ts';
import { parseLoosely } from './arguments.ts';
import { keywordCalls } from './keyword-calls.ts';

export interface WrittenCall {
  name: string;
  arguments: unknown;
}

interface Found extends WrittenCall {
  start: number;
}

const JSON_CALL_START = /\{\s*(?:"type"\s*:\s*"function"\s*,\s*)?"(?:name|arguments|parameters)"\s*:/g;
/** What wraps a call, at the end of the prose before it. */
const OPENING_MARKUP = /(?:<tool_call>|<tools>|<\|python_tag\|>|\[TOOL_CALLS\]|```\w*|\[|\s)+$/;
/** No reply within the bound on output is longer. */
const MAX_CHARS = 200_000;

/**
 * The calls in `text`, and the prose before them; what follows a call is the model's guess at its result.
 * Undefined when the text sets out to make a call that cannot be read.
 */
export function findCalls(
  text: string,
  tools: readonly ToolDeclaration[],
): { prose: string; calls: WrittenCall[] } | undefined {
  if (text.length > MAX_CHARS) return undefined;
  const isMarked = /<tool_call>|\[TOOL_CALLS\]|<function=/.test(text);
  // The form that comes first decides, since its arguments may quote the other.
  const isXml = text.split(JSON_CALL_START, 1)[0]?.includes('<function=');
  const found = isXml ? xmlCalls(text, tools) : jsonCalls(text);
  // Without markup, JSON that names no tool is just JSON.
  const named = found?.filter(({ name }) => isMarked || tools.some((tool) => tool.name === name));
  const calls = named?.length === 0 ? keywordCalls(text, tools) : named;
  const first = calls?.[0];
  if (!first) {
    const namesTool = tools.some(({ name }) => text.includes(`"name": "${name}"`) || text.includes(`"name":"${name}"`));
    return isMarked || (!found && namesTool) ? undefined : { prose: text, calls: [] };
  }
  const before = text.slice(0, first.start);
  const markup = OPENING_MARKUP.exec(before.slice(-60))?.[0] ?? '';
  return { prose: before.slice(0, before.length - markup.length), calls: calls.map(({ start, ...call }) => call) };
}

/** `{"name": ..., "arguments": {...}}`. Undefined if any is broken, since the rest may depend on it. */
function jsonCalls(text: string): Found[] | undefined {
  const found: Found[] = [];
  let end = 0;
  for (const { index: start } of text.matchAll(JSON_CALL_START)) {
    if (start < end) continue;
    end = endOfObject(text, start);
    try {
      const { name, arguments: args, parameters } = parseLoosely(text.slice(start, end)) as Record<string, unknown>;
      if (typeof name === 'string') found.push({ start, name, arguments: args ?? parameters });
    } catch {
      return undefined;
    }
  }
  return found;
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return index + 1;
  }
  return text.length;
}

/** `<function=name><parameter=key>value</parameter></function>`, or with a JSON object inside. */
function xmlCalls(text: string, tools: readonly ToolDeclaration[]): Found[] | undefined {
  const start = text.indexOf('<function=');
  const found: Found[] = [];
  for (const { name, content } of elements(text, 'function')) {
    const parameters = elements(content ?? '', 'parameter');
    if (content === undefined || parameters.some((parameter) => parameter.content === undefined)) return undefined;
    const declared = tools.find((tool) => tool.name === name)?.parameters.properties;
    const entries = parameters.map(({ name: key, content: value = '' }) => [
      key,
      typed(value, isObject(declared) && declared[key]),
    ]);
    found.push({ start, name, arguments: entries.length > 0 ? Object.fromEntries(entries) : content });
  }
  return found;
}

function elements(text: string, tag: string): { name: string; content?: string }[] {
  return text
    .split(`<${tag}=`)
    .slice(1)
    .map((rest) => {
      const [open, close] = [rest.indexOf('>'), rest.lastIndexOf(`</${tag}>`)];
      return { name: rest.slice(0, open), content: close > open ? rest.slice(open + 1, close) : undefined };
    });
}

/** This form has only text, so the declared type says how to read it. */
function typed(content: string, schema: unknown): unknown {
  const text = content.replace(/^\n/, '').replace(/\n$/, '');
  if (!isObject(schema) || schema.type === 'string') return text;
  try {
    return parseLoosely(text);
  } catch {
    return text;
  }
}
