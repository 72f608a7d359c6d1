// The generateContent protocol.
import type {
  Candidate,
  Content,
  GenerateContentConfig,
  GenerateContentResponse,
  Part,
  ThinkingLevel,
  Tool,
} from '@google/genai/web';
import type { Message, ModelMessage, Tokens, ToolResult } from '../../transcript/format.ts';
import { bill } from '../bill.ts';
import { toCalls } from '../calls.ts';
import { isObject } from '../json.ts';
import type { ModelRequest } from '../model.ts';
import { Fault, unusable } from '../provider.ts';
import type { Effort } from '../settings.ts';

const DOLLARS_PER_SEARCH = 0.014;
const FINISHED = /^(STOP|FINISH_REASON_UNSPECIFIED)$/;
const CUT_OFF = /^(MAX_TOKENS|CONTINUATION)$/;
const BAD_CALL = /^(MALFORMED_FUNCTION_CALL|MALFORMED_RESPONSE|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;
const BLOCKED =
  /SAFETY|PROHIBITED_CONTENT|^(BLOCKLIST|SPII|ESCALATION|MODEL_ARMOR|PUP_LIMITED_DISABLED|MISSING_THOUGHT_SIGNATURE)$/;

/** No sampling settings: the service has deprecated them. */
export function toConfig(request: ModelRequest, { level, outputTokens }: Effort): GenerateContentConfig {
  return {
    abortSignal: request.signal,
    systemInstruction: request.system || undefined,
    tools: toTools(request),
    maxOutputTokens: outputTokens,
    // Otherwise the SDK asks for more by itself, past any bound on output.
    automaticContinuation: false,
    ...(level && { thinkingConfig: { thinkingLevel: level.toUpperCase() as ThinkingLevel } }),
    ...(request.schema && { responseMimeType: 'application/json', responseJsonSchema: request.schema }),
  };
}

function toTools({ purpose, tools = [] }: ModelRequest): Tool[] | undefined {
  if (purpose === 'search') return [{ googleSearch: {} }];
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  return tools.length > 0 ? [{ functionDeclarations }] : undefined;
}

export function toContents(messages: readonly Message[]): Content[] {
  const contents: Content[] = [];
  for (const message of messages) {
    if (message.role === 'user') contents.push({ role: 'user', parts: [{ text: message.text }] });
    else if (message.role === 'model') contents.push({ role: 'model', parts: modelParts(message) });
    else contents.push({ role: 'user', parts: message.results.map((result) => answer(result, contents.at(-1))) });
  }
  return contents;
}

/** Gemini's own turns go back as they came, or their signatures would be refused. */
function modelParts({ raw, text, calls }: ModelMessage): Part[] {
  if (isObject(raw) && Array.isArray(raw.parts)) return raw.parts as Part[];
  const callParts = calls.map(({ id, name, args }, index) => ({
    functionCall: { id, name, args },
    ...(index === 0 && { thoughtSignature: 'skip_thought_signature_validator' }),
  }));
  return [...(text ? [{ text }] : []), ...callParts];
}

/** An id that we made up is left out: one that Gemini never gave gets an empty reply. */
function answer({ id, name, output, isError }: ToolResult, asked: Content | undefined): Part {
  const isTheirs = asked?.parts?.some(({ functionCall }) => functionCall?.id === id);
  return { functionResponse: { ...(isTheirs && { id }), name, response: isError ? { error: output } : { output } } };
}

/** The SDK throws for none of these faults, so each is looked for here. */
export function toMessage(response: GenerateContentResponse, usage: Tokens): ModelMessage {
  const blockReason = response.promptFeedback?.blockReason;
  if (blockReason) throw new Fault('refused', `The service blocked the request (${blockReason})`, { usage });

  const candidate = response.candidates?.[0];
  const finish: string = candidate?.finishReason ?? 'STOP';
  const parts = candidate?.content?.parts ?? [];
  const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
  const calls = toCalls(parts.flatMap(({ functionCall }) => functionCall ?? []));

  if (BLOCKED.test(finish)) throw new Fault('refused', `The service blocked the reply (${finish})`, { usage });
  if (BAD_CALL.test(finish)) throw unusable('malformed', usage, finish);
  if (CUT_OFF.test(finish)) throw unusable('cut-off', usage, finish);
  // RECITATION, LANGUAGE, OTHER and reasons yet to come depend on the sample, so another may pass.
  if (!FINISHED.test(finish)) throw new Fault('unusable', `The service stopped the reply (${finish})`, { usage });

  return { role: 'model', text: text + sources(candidate), calls, raw: { role: 'model', parts } };
}

export function usageOf(
  { usageMetadata: usage = {}, candidates }: GenerateContentResponse,
  { price }: ModelRequest,
): Tokens {
  const inputTokens = (usage.promptTokenCount ?? 0) + (usage.toolUsePromptTokenCount ?? 0);
  const outputTokens = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0);
  const { cost } = bill({ inputTokens, cachedTokens: usage.cachedContentTokenCount, outputTokens }, price);
  const searches = candidates?.[0]?.groundingMetadata?.webSearchQueries?.length ?? 0;
  return { inputTokens, outputTokens, cost: cost === null ? null : cost + searches * DOLLARS_PER_SEARCH };
}

function sources(candidate: Candidate | undefined): string {
  const pages = candidate?.groundingMetadata?.groundingChunks?.flatMap(({ web }) => (web?.uri ? [web] : [])) ?? [];
  const lines = pages.map(({ title = 'Untitled', uri }, index) => `[${index + 1}] ${title} (${uri})`);
  return lines.length > 0 ? `\n\nSources:\n${lines.join('\n')}` : '';
}
