import * as z from 'zod';
import type { Tokens, ToolCall } from '../../transcript/format.ts';
import { newCallId } from '../history.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault } from '../provider.ts';
import { unusable } from '../unusable.ts';
import { readArguments } from './arguments.ts';
import { findCalls, type WrittenCall } from './text-calls.ts';

const count = z.number().nullish();
const chatMessage = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  tool_calls: z
    .array(
      z.looseObject({
        id: z.string().nullish(),
        function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }),
      }),
    )
    .nullish(),
});
const completion = z.object({
  choices: z.array(z.object({ finish_reason: z.string().nullish(), message: chatMessage.nullish() })),
  usage: z.object({ prompt_tokens: count, completion_tokens: count }).nullish(),
});

/** For a server that reports no usage, so that the token limit still holds. */
export function estimateTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value ?? '').length / 4);
}

export function toReply(body: object, request: ModelRequest, sent: { tokens: number; context?: number }): Reply {
  const parsed = completion.safeParse(body);
  if (!parsed.success) throw new Fault('unusable', 'The reply is not a chat completion');
  const { message, finish_reason: finish } = parsed.data.choices[0] ?? {};
  const usage: Tokens = {
    inputTokens: parsed.data.usage?.prompt_tokens || sent.tokens,
    outputTokens: parsed.data.usage?.completion_tokens ?? estimateTokens(message),
    cost: null,
  };

  if (finish === 'content_filter' || message?.refusal)
    throw new Fault('refused', 'The service blocked the reply', { usage });
  if (finish === 'length' && usage.inputTokens + usage.outputTokens >= (sent.context ?? Infinity) - 1) {
    throw new Fault('overflow', 'The reply ran into the end of the context', { usage });
  }
  if (finish === 'length') throw unusable('cut-off', usage);

  const read = readMessage(message ?? {}, request);
  if (!read || read.calls.some(({ name }) => !name)) throw unusable('malformed', usage);
  // Whoever gave a schema checks the text against it.
  if (read.calls.length === 0 && !read.prose && !request.schema) throw unusable('empty', usage);
  const raw = { ...message, role: 'assistant' };
  return { message: { role: 'model', text: read.prose, calls: toCalls(read.calls), raw }, usage };
}

type Call = WrittenCall & { id?: string | null };

function readMessage(
  message: z.infer<typeof chatMessage>,
  { tools }: ModelRequest,
): { prose: string; calls: Call[] } | undefined {
  const content = Array.isArray(message.content)
    ? message.content.map(({ text }) => text ?? '').join('')
    : message.content;
  const prose = withoutThoughts(content ?? '');
  const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({
    id,
    name: name ?? '',
    arguments: args,
  }));
  return calls.length === 0 && tools?.length ? findCalls(prose, tools) : { prose, calls };
}

/** A call that the model only thought about must not be run. */
function withoutThoughts(content: string): string {
  const text = content.trim();
  if (!text.startsWith('<think>')) return text;
  const end = text.indexOf('</think>');
  return end === -1 ? '' : text.slice(end + '</think>'.length).trim();
}

function toCalls(calls: Call[]): ToolCall[] {
  return calls.map(({ id, name, arguments: args }, index) => ({
    id: id && calls.findIndex((other) => other.id === id) === index ? id : newCallId(),
    name,
    ...readArguments(args),
  }));
}
