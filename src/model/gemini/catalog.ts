// Prices and thinking levels as published in January 2027. docs/models.md has the same table.
import type { GenerateContentResponse } from '@google/genai/web';
import type { Purpose, Tokens } from '../../transcript/format.ts';

interface Entry {
  /** US dollars per million tokens. Thinking is billed as output. */
  input: number;
  output: number;
  /** The share of the input price that a cached token costs. */
  cached: number;
  leastThinking: 'MINIMAL' | 'LOW';
}

const CATALOG = new Map<string, Entry>([
  ['gemini-4-hydrogen', { input: 1.5, output: 7.5, cached: 0.05, leastThinking: 'LOW' }],
  ['gemini-4-neon', { input: 3, output: 15, cached: 0.05, leastThinking: 'LOW' }],
  ['gemini-4-argon', { input: 4, output: 20, cached: 0.05, leastThinking: 'LOW' }],
  ['gemini-4-carbon', { input: 4, output: 20, cached: 0.05, leastThinking: 'LOW' }],
  ['gemini-3.8-flash', { input: 1.5, output: 7.5, cached: 0.1, leastThinking: 'LOW' }],
  ['gemini-3.5-flash-lite', { input: 0.3, output: 2.5, cached: 0.1, leastThinking: 'MINIMAL' }],
]);
const DOLLARS_PER_SEARCH = 0.014;

function lookUp(model: string): Entry | undefined {
  return CATALOG.get(model.replace(/^.*models\//, ''));
}

/** None for an unknown model, since a level that a model lacks is an error. Tool loops need MEDIUM. */
export function defaultThinking(model: string, purpose: Purpose): string | undefined {
  const entry = lookUp(model);
  if (!entry) return undefined;
  return { agent: 'MEDIUM', review: 'LOW', classifier: entry.leastThinking, search: entry.leastThinking }[purpose];
}

export function usageOf(model: string, { usageMetadata: usage = {}, candidates }: GenerateContentResponse): Tokens {
  const inputTokens = (usage.promptTokenCount ?? 0) + (usage.toolUsePromptTokenCount ?? 0);
  const outputTokens = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0);
  const price = lookUp(model);
  if (!price) return { inputTokens, outputTokens, cost: null };

  const saved = Math.min(usage.cachedContentTokenCount ?? 0, inputTokens) * (1 - price.cached);
  const searches = candidates?.[0]?.groundingMetadata?.webSearchQueries?.length ?? 0;
  const cost = ((inputTokens - saved) * price.input + outputTokens * price.output) / 1e6;
  return { inputTokens, outputTokens, cost: cost + searches * DOLLARS_PER_SEARCH };
}
