import { messageOf } from '../../task/errors.ts';
import type { ToolCall } from '../../transcript/format.ts';
import { isObject } from '../json.ts';

/** Mends only what has one possible meaning. Arguments that were cut short stay malformed: half a file is no file. */
export function readArguments(given: unknown): Pick<ToolCall, 'args' | 'malformed'> {
  let value = given ?? {};
  try {
    // Some models encode the object twice.
    for (let round = 0; round < 2 && typeof value === 'string'; round++) value = parseLoosely(value.trim() || '{}');
  } catch (error) {
    return { args: {}, malformed: `The arguments are not valid JSON: ${messageOf(error)}` };
  }
  return isObject(value) ? { args: value } : { args: {}, malformed: 'The arguments must be a JSON object.' };
}

/** JSON, but a string may hold real line breaks, tabs and `\'`, and a comma may trail. */
export function parseLoosely(text: string): NonNullable<unknown> {
  let mended = '';
  let inString = false;
  for (const [token] of text.matchAll(/\\[^]|,\s*[}\]]|[^"\\,\n\r\t]+|[^]/g)) {
    if (token === '"') inString = !inString;
    if (!inString) mended += token.length > 1 && token.startsWith(',') ? token.slice(1) : token;
    else if (token === "\\'") mended += "'";
    else mended += token.replace(/[\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
  }
  return JSON.parse(mended) as NonNullable<unknown>;
}
