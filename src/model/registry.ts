import { parseModelId, type ProviderName } from '../task/model-id.ts';
import type { Environment, ModelChoice } from '../task/task.ts';
import { anthropicAccess } from './anthropic/access.ts';
import type { Listing } from './catalog.ts';
import { geminiAccess } from './gemini/access.ts';
import { openAiAccess } from './openai/access.ts';
import type { Provider } from './provider.ts';

/** What is known of a provider without loading its SDK. */
interface Service {
  /** The variables that may hold its key, with the usual one first. */
  keys: readonly [string, ...string[]];
  /** The variable that names its server, where that may be anyone's. */
  address?: string;
  mayReportCost?: boolean;
  /** For `doctor`. Like `load`, it throws when a setting is missing or wrong. */
  describeAccess: (model: string, env: Environment) => string;
  load: (model: string, env: Environment, listing?: Listing) => Promise<Provider>;
}

export const SERVICES: Record<ProviderName, Service> = {
  gemini: {
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    describeAccess(_model, env) {
      const access = geminiAccess(env);
      return 'keyName' in access ? `${access.keyName} is set` : `Vertex AI is chosen, in ${access.project}`;
    },
    load: async (...args) => (await import('./gemini/gemini.ts')).geminiProvider(...args),
  },
  openai: {
    keys: ['OPENAI_API_KEY'],
    address: 'OPENAI_BASE_URL',
    mayReportCost: true,
    describeAccess(model, env) {
      const { apiKey, baseUrl } = openAiAccess(model, env);
      return `OPENAI_API_KEY is ${apiKey ? 'set' : 'not set'}, for ${baseUrl.origin}`;
    },
    load: async (...args) => (await import('./openai/openai.ts')).openAiProvider(...args),
  },
  anthropic: {
    keys: ['ANTHROPIC_API_KEY'],
    address: 'ANTHROPIC_BASE_URL',
    describeAccess: (_model, env) => `ANTHROPIC_API_KEY is set, for ${new URL(anthropicAccess(env).baseURL).origin}`,
    load: async (...args) => (await import('./anthropic/anthropic.ts')).anthropicProvider(...args),
  },
};

/** The name of the Action's input for a key's variable. */
export function inputOfKey(variable: string): string {
  return variable.toLowerCase().replaceAll('_', '-');
}

/** Every variable that may hold a model's key. */
export const KEY_VARIABLES = Object.values(SERVICES).flatMap(({ keys }) => keys);

/** The keys that no sandbox may get. Those of a provider that the task does not use may be the project's own. */
export function runnersKeys({ model, classifier }: ModelChoice): string[] {
  const used = [model, classifier].map((id) => SERVICES[parseModelId(id).provider]);
  return [SERVICES.gemini, ...used].flatMap(({ keys }) => keys);
}
