import type { Message, ModelMessage, ToolResult } from '../transcript/format.ts';

/**
 * Joins each user message to a user message or tool result just before it. Gemini wants notes inside the
 * function response, and many chat templates refuse two turns in a row from the user's side.
 */
export function joinNotes(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const previous = joined.at(-1);
    if (message.role !== 'user' || !previous || previous.role === 'model') {
      joined.push(message);
    } else if (previous.role === 'user') {
      joined.splice(-1, 1, { role: 'user', text: `${previous.text}\n\n${message.text}` });
    } else {
      const results = previous.results.map((result, index, all) =>
        index === all.length - 1 ? { ...result, output: `${result.output}\n\n${message.text}` } : result,
      );
      joined.splice(-1, 1, { role: 'tool', results });
    }
  }
  return joined;
}

/** For a protocol that has no flag for a failed call. */
export function resultText({ output, isError }: ToolResult): string {
  return isError ? `Error: ${output}` : output;
}

/** A message from the user's side, with each of its texts changed. */
export function mapTexts(message: Exclude<Message, ModelMessage>, change: (text: string) => string): Message {
  if (message.role === 'user') return { ...message, text: change(message.text) };
  return { ...message, results: message.results.map((result) => ({ ...result, output: change(result.output) })) };
}
