// The chat/completions protocol.
import type OpenAI from 'openai';
import * as z from 'zod';
import type { Message, ModelMessage } from '../../transcript/format.ts';
import { bill } from '../bill.ts';
import { type GivenCall, toCalls } from '../calls.ts';
import type { Uses } from '../features.ts';
import { resultText } from '../history.ts';
import { isObject, parseObject } from '../json.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault, unusable } from '../provider.ts';
import type { Effort } from '../settings.ts';
import { countsOf, estimateTokens } from './usage.ts';

type ChatMessage = OpenAI.ChatCompletionMessageParam;

export function chatBody(
  model: string,
  request: ModelRequest,
  { outputTokens }: Effort,
  uses: Uses<'max_tokens' | 'json_schema' | 'json_object'>,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { system, messages, tools = [], schema } = request;
  return {
    model,
    messages: [{ role: 'system', content: system }, ...messages.flatMap(toChatMessages)],
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    [uses('max_tokens') ? 'max_tokens' : 'max_completion_tokens']: outputTokens,
    response_format: schema && formatOf(schema, uses),
  };
}

function formatOf(
  schema: Record<string, unknown>,
  uses: Uses<'json_schema' | 'json_object'>,
): OpenAI.ChatCompletionCreateParams['response_format'] {
  if (uses('json_schema')) return { type: 'json_schema', json_schema: { name: 'answer', schema } };
  return uses('json_object') ? { type: 'json_object' } : undefined;
}

function toChatMessages(message: Message): ChatMessage[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'model') return [assistantMessage(message)];
  return message.results.map((result) => ({ role: 'tool', tool_call_id: result.id, content: resultText(result) }));
}

/**
 * The server's own fields, such as thoughts and signatures, go back as they came. Text and calls go back as we read
 * them, since servers refuse a history with unparsable arguments, or with a result for a call written as text.
 */
function assistantMessage({ raw, text, calls }: ModelMessage): ChatMessage {
  const { tool_calls: theirs, ...rest } = isObject(raw) && raw.role === 'assistant' ? raw : {};
  const toolCalls = calls.map(({ id, name, args }, index) => {
    const fields = Array.isArray(theirs) && (theirs[index] as object);
    return { ...fields, id, type: 'function', function: { name, arguments: JSON.stringify(args) } } as const;
  });
  return { ...rest, role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) };
}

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
});

export async function chatReply(
  response: Response,
  request: ModelRequest,
  sent: { tokens: number; context?: number },
): Promise<Reply> {
  const body: unknown = await response.json();
  const parsed = completion.safeParse(body);
  if (!parsed.success) throw new Fault('unusable', 'The reply is not a chat completion');
  const { message, finish_reason: finish } = parsed.data.choices[0] ?? {};
  const estimated = { input: sent.tokens, output: estimateTokens(message) };
  const usage = bill(countsOf(body, response.headers, estimated), request.price);

  if (finish === 'content_filter' || message?.refusal)
    throw new Fault('refused', 'The service blocked the reply', { usage });
  if (finish === 'length' && usage.inputTokens + usage.outputTokens >= (sent.context ?? Infinity) - 1) {
    throw new Fault('overflow', 'The reply ran into the end of the context', { usage });
  }
  if (finish === 'length') throw unusable('cut-off', usage);

  const content = Array.isArray(message?.content)
    ? message.content.map(({ text }) => text ?? '').join('')
    : message?.content;
  const prose = withoutThoughts(content ?? '');
  const given = (message?.tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({ id, name, args }));
  const { text, calls } =
    given.length === 0 && request.tools?.length ? leakedCalls(prose) : { text: prose, calls: given };
  const raw = { ...message, role: 'assistant' };
  return { message: { role: 'model', text, calls: toCalls(calls), raw }, usage };
}

/** A call that the model only thought about must not be run. */
function withoutThoughts(content: string): string {
  const text = content.trim();
  if (!text.startsWith('<think>')) return text;
  const end = text.indexOf('</think>');
  return end === -1 ? '' : text.slice(end + '</think>'.length).trim();
}

/** vLLM leaves a call in the text when its parser misses it. One that cannot be read gets no name. */
function leakedCalls(content: string): { text: string; calls: GivenCall[] } {
  const [text = '', ...marked] = content.split('<tool_call>');
  const calls = marked.map((rest) => {
    const { name, arguments: args } = parseObject(rest.split('</tool_call>', 1)[0]!) ?? {};
    return { name: typeof name === 'string' ? name : '', args };
  });
  return { text: text.trim(), calls };
}
