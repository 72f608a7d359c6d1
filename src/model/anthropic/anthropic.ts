import Anthropic from '@anthropic-ai/sdk';
import type { Environment } from '../../task/task.ts';
import { HOSTED_CONTEXT_TOKENS, type Listing } from '../catalog.ts';
import { Features, mayRefuseSchema, says } from '../features.ts';
import type { Provider } from '../provider.ts';
import { effortOf, numberSetting, stallMs } from '../settings.ts';
import { sdkOptions, throwFault } from '../transport.ts';
import { anthropicAccess } from './access.ts';
import { type Feature, toBody, toReply } from './messages.ts';

/** The service wants a longer reply streamed. */
const MOST_OUTPUT_TOKENS = 20_000;
const BINDING_BETA = { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' };
const CURES = {
  key: 'Check ANTHROPIC_API_KEY.',
  model: "Check the model's name, and ANTHROPIC_BASE_URL if it is set.",
};

export function anthropicProvider(model: string, env: Environment, listing?: Listing): Provider {
  const effort = effortOf(env, listing);
  const options = { ...anthropicAccess(env), ...sdkOptions(env, CURES) };
  const client = new Anthropic({ ...options, authToken: null, openTelemetry: false });
  const contextTokens = numberSetting(env, 'AGENT_RUN_CONTEXT_TOKENS', 1e8) ?? listing?.contextTokens;
  // Older models have no adaptive thinking, and gateways lag behind the service.
  const features = new Features<Feature>({
    thinking: says(/adaptive|block_binding|anthropic-beta/i),
    caching: says(/cache_control/),
    schema: mayRefuseSchema,
  });
  return {
    stallMs: stallMs(env, 600),
    contextTokens: () => Promise.resolve(contextTokens ?? HOSTED_CONTEXT_TOKENS),
    attempt: (request) =>
      features.negotiate(async (uses) => {
        const body = toBody(model, request, effort(request.purpose, MOST_OUTPUT_TOKENS), uses);
        const sending = { signal: request.signal, headers: body.thinking && BINDING_BETA };
        return toReply(await client.messages.create(body, sending).catch(throwFault), request);
      }),
  };
}
