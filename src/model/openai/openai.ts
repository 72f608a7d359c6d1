import type { Environment } from '../../task/task.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault, type Provider } from '../provider.ts';
import { numberSetting, stallMs } from '../settings.ts';
import { askAbilities, contextSizeIn } from './abilities.ts';
import { estimateTokens, toReply } from './reply.ts';
import { toBody } from './request.ts';
import { withCallRequired } from './required-call.ts';
import { openAiServer } from './server.ts';
import { withToolsAsText } from './tools-as-text.ts';

const ASSUMED_CONTEXT_TOKENS = 32_768;
/** A small model may repeat itself until something stops it. */
const MAX_OUTPUT_TOKENS = { agent: 16_384, search: 0, review: 4096, classifier: 2048 };

export function openAiProvider(model: string, env: Environment): Provider {
  const server = openAiServer(env);
  const outputLimit = numberSetting(env, 'AGENT_RUN_OUTPUT_TOKENS', 1e7);
  let contextLimit = numberSetting(env, 'AGENT_RUN_CONTEXT_TOKENS', 1e8);
  const abilities = askAbilities(server, model);
  const knownContext = async (): Promise<number | undefined> => contextLimit ?? (await abilities).contextTokens;
  /** Ollama knows only the old name, and OpenAI's reasoning models only the new one. */
  let limitName: 'max_tokens' | 'max_completion_tokens' = 'max_tokens';
  const contextTokens = async (): Promise<number> => (await knownContext()) ?? ASSUMED_CONTEXT_TOKENS;

  async function attempt(request: ModelRequest & { signal: AbortSignal }): Promise<Reply> {
    if (request.purpose === 'search') throw new Fault('configuration', 'Web search needs a Gemini model.');
    const { dropsTools, enforcesCalls } = await abilities;
    const asked = enforcesCalls ? withCallRequired(request) : request;
    const body = toBody(model, dropsTools ? withToolsAsText(asked) : asked);
    const sent = { tokens: estimateTokens([body.messages, body.tools]), context: await knownContext() };
    // Ollama would drop the oldest messages, the task among them, without a word.
    if (sent.context && sent.tokens > sent.context) {
      throw new Fault('overflow', `The request has about ${sent.tokens} tokens, and the context holds ${sent.context}`);
    }
    const limit = outputLimit ?? Math.min(MAX_OUTPUT_TOKENS[request.purpose], (await contextTokens()) / 4);
    const usedName = limitName;
    try {
      const options = { body: { ...body, [usedName]: Math.ceil(limit) }, signal: request.signal };
      return toReply(await server('chat/completions', options), request, sent);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (error.kind === 'overflow') contextLimit = contextSizeIn(error.message) ?? contextLimit;
      if (error.kind !== 'refused' || usedName !== 'max_tokens' || !error.message.includes('max_completion_tokens'))
        throw error;
      limitName = 'max_completion_tokens';
      return attempt(request);
    }
  }

  return { stallMs: stallMs(env, 900), contextTokens, attempt };
}
