import { messageOf } from '../task/errors.ts';
import type { Environment } from '../task/task.ts';
import { BackOff } from './back-off.ts';
import { ModelError, type Model } from './model.ts';
import type { Fault, Provider } from './provider.ts';
import { completeWithRetries } from './retry.ts';

const OPENAI = 'openai/';

/** Make one per run: tasks that name the same model then share its client, its back-off and its spent quota. */
export function createModels(env: Environment): (id: string) => Model {
  const models = new Map<string, Model>();
  /** By model, or by service when the account is unpaid. */
  const spent = new Map<string, Fault>();

  function create(id: string): Model {
    const service = id.startsWith(OPENAI) ? OPENAI : 'gemini/';
    const shared = {
      id,
      backOff: new BackOff(),
      spent: () => spent.get(service) ?? spent.get(id),
      onSpent: (fault: Fault) => void spent.set(fault.kind === 'unpaid' ? service : id, fault),
    };
    let loading: Promise<Provider> | undefined;
    const provider = (): Promise<Provider> => (loading ??= load(id, env));
    return {
      id,
      contextTokens: async () => (await provider()).contextTokens(),
      async complete(request) {
        try {
          return await completeWithRetries({ ...shared, provider: await provider() }, request);
        } catch (error) {
          request.signal?.throwIfAborted();
          throw error;
        }
      },
    };
  }

  return (id) => {
    const model = models.get(id) ?? create(id);
    models.set(id, model);
    return model;
  };
}

async function load(id: string, env: Environment): Promise<Provider> {
  try {
    return id.startsWith(OPENAI)
      ? (await import('./openai/openai.ts')).openAiProvider(id.slice(OPENAI.length), env)
      : await (await import('./gemini/gemini.ts')).geminiProvider(id, env);
  } catch (error) {
    throw new ModelError('configuration', `${id}: ${messageOf(error)}`);
  }
}
