import type { Environment } from '../../task/task.ts';
import { keySetting, NoKey, urlSetting } from '../settings.ts';

const OPENAIS_OWN = /^(ft:)?(gpt-\d|o\d)/;

/** Only OpenAI's own models have a default address, so that code meant for a local model never goes there. */
export function openAiAccess(model: string, env: Environment): { apiKey?: string; baseUrl: URL } {
  const apiKey = keySetting(env, 'OPENAI_API_KEY');
  const address = urlSetting(env, 'OPENAI_BASE_URL');
  if (address) return { apiKey, baseUrl: new URL(address) };
  if (!OPENAIS_OWN.test(model)) {
    throw new Error("OPENAI_BASE_URL is not set. Set it to the server's address, as in http://localhost:11434/v1.");
  }
  if (!apiKey)
    throw new NoKey('OPENAI_API_KEY is not set. Get a key at https://platform.openai.com, or set OPENAI_BASE_URL.');
  return { apiKey, baseUrl: new URL('https://api.openai.com/v1') };
}
