// The Responses protocol.
import type OpenAI from 'openai';
import * as z from 'zod';
import type { Message } from '../../transcript/format.ts';
import { bill } from '../bill.ts';
import { toCalls } from '../calls.ts';
import type { Uses } from '../features.ts';
import { resultText } from '../history.ts';
import { isObject } from '../json.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault, unusable } from '../provider.ts';
import type { Effort } from '../settings.ts';
import { countsOf, estimateTokens } from './usage.ts';

type Item = OpenAI.Responses.ResponseInputItem;

export function responsesBody(
  model: string,
  { system, messages, tools = [], schema }: ModelRequest,
  { level, outputTokens }: Effort,
  uses: Uses<'reasoning' | 'json_schema'>,
): OpenAI.Responses.ResponseCreateParamsNonStreaming {
  return {
    model,
    instructions: system,
    input: messages.flatMap(toItems),
    max_output_tokens: outputTokens,
    // The service keeps nothing, so the model's reasoning travels with the history.
    store: false,
    ...(uses('reasoning') && { include: ['reasoning.encrypted_content'] }),
    ...(level && { reasoning: { effort: level as OpenAI.ReasoningEffort } }),
    // Strict tools, the default here, may have no optional parameter.
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })) }),
    ...(schema &&
      uses('json_schema') && { text: { format: { type: 'json_schema', name: 'answer', schema, strict: true } } }),
  };
}

function toItems(message: Message): Item[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'tool') {
    return message.results.map((each) => ({
      type: 'function_call_output',
      call_id: each.id,
      output: resultText(each),
    }));
  }
  const { raw, text, calls } = message;
  if (isObject(raw) && Array.isArray(raw.output)) return raw.output as Item[];
  const items = calls.map(({ id, name, args }): Item => {
    return { type: 'function_call', call_id: id, name, arguments: JSON.stringify(args) };
  });
  return text ? [{ role: 'assistant', content: text }, ...items] : items;
}

const words = z.string().nullish();
const item = z.looseObject({
  type: z.string(),
  content: z.array(z.looseObject({ type: z.string(), text: words })).nullish(),
  call_id: words,
  name: words,
});
const shape = z.object({
  status: words,
  incomplete_details: z.object({ reason: words }).nullish(),
  output: z.array(item),
});

export async function responsesReply(response: Response, request: ModelRequest): Promise<Reply> {
  const body: unknown = await response.json();
  const parsed = shape.safeParse(body);
  if (!parsed.success) throw new Fault('unusable', 'The reply is not a response');
  const { status, incomplete_details: incomplete, output } = parsed.data;
  const estimated = { input: estimateTokens(request), output: estimateTokens(output) };
  const usage = bill(countsOf(body, response.headers, estimated), request.price);
  const parts = output.flatMap(({ type, content }) => (type === 'message' && content) || []);

  const stop = incomplete?.reason ?? status ?? 'completed';
  if (stop === 'content_filter' || parts.some(({ type }) => type === 'refusal')) {
    throw new Fault('refused', 'The service blocked the reply', { usage });
  }
  if (stop === 'max_output_tokens') throw unusable('cut-off', usage);
  if (stop !== 'completed') throw new Fault('unusable', `The service stopped the reply (${stop})`, { usage });

  const text = parts.map((part) => part.text ?? '').join('');
  const given = output.filter(({ type }) => type === 'function_call');
  const calls = toCalls(given.map(({ call_id: id, name, arguments: args }) => ({ id, name, args })));
  return { message: { role: 'model', text, calls, raw: { output } }, usage };
}
