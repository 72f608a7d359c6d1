// The Messages protocol.
import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { Message, ModelMessage } from '../../transcript/format.ts';
import { bill } from '../bill.ts';
import { toCalls } from '../calls.ts';
import type { Uses } from '../features.ts';
import { isObject } from '../json.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault, unusable } from '../provider.ts';
import type { Effort } from '../settings.ts';

export type Feature = 'thinking' | 'caching' | 'schema';

/** A thinking block is bound to all that came before it. After trimming, the service is to drop it, and not refuse. */
const THINKING = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } } as const;

export function toBody(
  model: string,
  { purpose, system, messages, tools = [], schema }: ModelRequest,
  { level, outputTokens }: Effort,
  uses: Uses<Feature>,
): Anthropic.MessageCreateParamsNonStreaming {
  // Only a conversation is read again, and a write to the cache costs extra.
  const cached = purpose === 'agent' && uses('caching') && ({ cache_control: { type: 'ephemeral' } } as const);
  const output: Anthropic.OutputConfig = {
    ...(level && { effort: level as Anthropic.OutputConfig['effort'] }),
    ...(schema && uses('schema') && { format: { type: 'json_schema', schema } }),
  };
  return {
    model,
    max_tokens: outputTokens,
    // One mark after what all tasks share, and one that the service moves along with the conversation.
    system: [{ type: 'text', text: system, ...cached }],
    ...cached,
    messages: messages.map(toMessageParam),
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: { ...parameters, type: 'object' } })),
    }),
    ...(purpose === 'agent' && uses('thinking') && { thinking: THINKING }),
    ...(Object.keys(output).length > 0 && { output_config: output }),
  };
}

function toMessageParam(message: Message): Anthropic.MessageParam {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'model') return { role: 'assistant', content: modelBlocks(message) };
  const content = message.results.map(({ id, output, isError }): Anthropic.ToolResultBlockParam => {
    return { type: 'tool_result', tool_use_id: id, content: output, is_error: isError };
  });
  return { role: 'user', content };
}

/** The service's own blocks go back as they came, or their signatures would be refused. */
function modelBlocks({ raw, text, calls }: ModelMessage): Anthropic.ContentBlockParam[] {
  if (isObject(raw) && Array.isArray(raw.blocks)) return raw.blocks as Anthropic.ContentBlockParam[];
  const uses = calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args }) as const);
  return text ? [{ type: 'text', text }, ...uses] : uses;
}

const count = z.number().nullish();
const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
});
const shape = z.object({
  content: z.array(block),
  stop_reason: z.string().nullish(),
  usage: z.object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: z.number(),
  }),
});

export function toReply(body: object, { price }: ModelRequest): Reply {
  const parsed = shape.safeParse(body);
  if (!parsed.success) throw new Fault('unusable', 'The reply is not a message');
  const { content, usage: counts } = parsed.data;
  const { cache_read_input_tokens: cachedTokens, cache_creation_input_tokens: writtenTokens } = counts;
  const inputTokens = (counts.input_tokens ?? 0) + (cachedTokens ?? 0) + (writtenTokens ?? 0);
  const usage = bill({ inputTokens, cachedTokens, writtenTokens, outputTokens: counts.output_tokens }, price);

  const stop = parsed.data.stop_reason ?? 'end_turn';
  if (stop === 'refusal') throw new Fault('refused', 'The service blocked the reply (refusal)', { usage });
  if (stop === 'max_tokens') throw unusable('cut-off', usage);
  if (stop === 'model_context_window_exceeded') {
    throw new Fault('overflow', 'The reply ran into the end of the context', { usage });
  }
  if (!['end_turn', 'tool_use', 'stop_sequence'].includes(stop)) {
    throw new Fault('unusable', `The service stopped the reply (${stop})`, { usage });
  }

  const text = content.map((each) => (each.type === 'text' ? each.text : '')).join('');
  const uses = content.filter(({ type }) => type === 'tool_use');
  const calls = toCalls(uses.map(({ id, name, input }) => ({ id, name, args: input })));
  // The service sends blank text blocks, but refuses to take them back.
  const blocks = content.filter((each) => each.type !== 'text' || each.text?.trim());
  return { message: { role: 'model', text, calls, raw: { blocks } }, usage };
}
