import OpenAI from 'openai';
import type { Environment } from '../../task/task.ts';
import { HOSTED_CONTEXT_TOKENS, type Listing, runsHere } from '../catalog.ts';
import { Features, mayRefuseSchema, says, type Uses } from '../features.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { Fault, type Provider } from '../provider.ts';
import { effortOf, numberSetting, stallMs } from '../settings.ts';
import { sdkOptions, throwFault } from '../transport.ts';
import { type Abilities, askAbilities, contextSizeIn } from './abilities.ts';
import { openAiAccess } from './access.ts';
import { chatBody, chatReply } from './chat.ts';
import { responsesBody, responsesReply } from './responses.ts';
import { estimateTokens } from './usage.ts';

const CURES = {
  key: 'Check OPENAI_API_KEY.',
  model: "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1.",
};
const LOCAL_CONTEXT_TOKENS = 32_768;
/** OpenAI's reasoning models. The newer ones refuse tools on chat/completions, and all think better with Responses. */
const NEEDS_RESPONSES = /^(gpt-([5-9]|[1-9]\d)|o\d)/;

const REFUSALS = {
  responses: ({ status = 0 }: Fault) => [404, 405, 501].includes(status),
  // How a model under another name, such as an Azure deployment, shows that it is one of those.
  chat: says(/v1\/responses|Responses API|chatCompletion operation does not work/i),
  reasoning: says(/encrypted.content is not supported/i),
  // Ollama knows only the old name, and OpenAI's reasoning models only the new one.
  max_tokens: says(/max_completion_tokens/),
  json_schema: mayRefuseSchema,
  json_object: mayRefuseSchema,
};

export function openAiProvider(model: string, env: Environment, listing?: Listing): Provider {
  const client = createClient(model, env);
  const effort = effortOf(env, listing);
  const features = new Features(REFUSALS);
  const abilities: Promise<Abilities> = listing ? Promise.resolve(listing) : askAbilities(client, model);
  let contextLimit = numberSetting(env, 'AGENT_RUN_CONTEXT_TOKENS', 1e8);
  const knownContext = async (): Promise<number | undefined> => contextLimit ?? (await abilities).contextTokens;

  async function send(request: ModelRequest, uses: Uses<keyof typeof REFUSALS>): Promise<Reply> {
    const { purpose, signal } = request;
    if (NEEDS_RESPONSES.test(model) ? uses('responses') : !uses('chat')) {
      const body = responsesBody(model, request, effort(purpose), uses);
      return responsesReply(await client.responses.create(body, { signal }).asResponse().catch(throwFault), request);
    }
    const context = await knownContext();
    // A server refuses to leave room for a longer reply than its model can give.
    const most = Math.min(16_384, (context ?? LOCAL_CONTEXT_TOKENS) / 4);
    const body = chatBody(model, request, effort(purpose, most), uses);
    const tokens = estimateTokens([body.messages, body.tools]);
    // Ollama would drop the oldest messages, the task among them, without a word.
    if (context && tokens > context) {
      throw new Fault('overflow', `The request has about ${tokens} tokens, and the context holds ${context}`);
    }
    const response = await client.chat.completions.create(body, { signal }).asResponse().catch(throwFault);
    return chatReply(response, request, { tokens, context });
  }

  return {
    stallMs: stallMs(env, 900),
    contextTokens: async () =>
      (await knownContext()) ?? (runsHere(model, client.baseURL) ? LOCAL_CONTEXT_TOKENS : HOSTED_CONTEXT_TOKENS),
    async attempt(request) {
      if (request.tools?.length && (await abilities).dropsTools) {
        const cure = 'Use a model that was trained for tools, or give llama-server a --chat-template-file with them.';
        throw new Fault('configuration', `The model's chat template has no place for tools. ${cure}`);
      }
      try {
        return await features.negotiate((uses) => send(request, uses));
      } catch (error) {
        if (error instanceof Fault && error.kind === 'overflow')
          contextLimit = contextSizeIn(error.message) ?? contextLimit;
        throw error;
      }
    },
  };
}

function createClient(model: string, env: Environment): OpenAI {
  const { apiKey, baseUrl } = openAiAccess(model, env);
  return new OpenAI({
    ...sdkOptions(env, CURES),
    baseURL: baseUrl.href.replace(/\/?(\?.*)?$/, ''),
    defaultQuery: Object.fromEntries(baseUrl.searchParams),
    // The SDK insists on a key, and a local server needs none.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey ? {} : { authorization: null },
  });
}
