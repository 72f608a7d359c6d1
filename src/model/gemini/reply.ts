import type { Candidate, FunctionCall, GenerateContentResponse } from '@google/genai/web';
import type { ModelMessage, Tokens, ToolCall } from '../../transcript/format.ts';
import { newCallId } from '../history.ts';
import { isObject } from '../json.ts';
import type { ModelRequest } from '../model.ts';
import { Fault } from '../provider.ts';
import { unusable } from '../unusable.ts';

const FINISHED = /^(STOP|FINISH_REASON_UNSPECIFIED)$/;
const CUT_OFF = /^(MAX_TOKENS|CONTINUATION)$/;
const BAD_CALL = /^(MALFORMED_FUNCTION_CALL|MALFORMED_RESPONSE|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;
const BLOCKED =
  /SAFETY|PROHIBITED_CONTENT|^(BLOCKLIST|SPII|ESCALATION|MODEL_ARMOR|PUP_LIMITED_DISABLED|MISSING_THOUGHT_SIGNATURE)$/;

/** The SDK throws for none of these faults, so each is looked for here. */
export function toMessage(response: GenerateContentResponse, request: ModelRequest, usage: Tokens): ModelMessage {
  const blockReason = response.promptFeedback?.blockReason;
  if (blockReason) throw new Fault('refused', `The service blocked the request (${blockReason})`, { usage });

  const candidate = response.candidates?.[0];
  const finish: string = candidate?.finishReason ?? 'STOP';
  const parts = candidate?.content?.parts ?? [];
  const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
  const calls = parts.flatMap(({ functionCall }) => (functionCall ? [toCall(functionCall)] : []));

  if (BLOCKED.test(finish)) throw new Fault('refused', `The service blocked the reply (${finish})`, { usage });
  if (BAD_CALL.test(finish) || calls.some(({ name }) => !name)) throw unusable('malformed', usage, finish);
  if (CUT_OFF.test(finish)) throw unusable('cut-off', usage, finish);
  // RECITATION, LANGUAGE, OTHER and reasons yet to come depend on the sample, so another may pass.
  if (!FINISHED.test(finish)) throw new Fault('unusable', `The service stopped the reply (${finish})`, { usage });
  // Whoever gave a schema checks the text against it.
  if (calls.length === 0 && !text.trim() && !request.schema) throw unusable('empty', usage);

  return { role: 'model', text: text + sources(candidate), calls, raw: { role: 'model', parts } };
}

function toCall({ id, name = '', args }: FunctionCall): ToolCall {
  const call = { id: id || newCallId(), name };
  // A copy, so that nothing done to the arguments reaches the signed turn.
  if (isObject(args ?? {})) return { ...call, args: structuredClone(args ?? {}) };
  return { ...call, args: {}, malformed: 'The arguments must be a JSON object.' };
}

function sources(candidate: Candidate | undefined): string {
  const pages = candidate?.groundingMetadata?.groundingChunks?.flatMap(({ web }) => (web?.uri ? [web] : [])) ?? [];
  const lines = pages.map(({ title = 'Untitled', uri }, index) => `[${index + 1}] ${title} (${uri})`);
  return lines.length > 0 ? `\n\nSources:\n${lines.join('\n')}` : '';
}
