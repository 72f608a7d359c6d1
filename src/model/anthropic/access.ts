import type { Environment } from '../../task/task.ts';
import { keySetting, NoKey, urlSetting } from '../settings.ts';

export function anthropicAccess(env: Environment): { apiKey: string; baseURL: string } {
  const apiKey = keySetting(env, 'ANTHROPIC_API_KEY');
  if (!apiKey) throw new NoKey('ANTHROPIC_API_KEY is not set. Get a key at https://platform.claude.com.');
  // The SDK adds the version, which the addresses of other protocols include.
  return {
    apiKey,
    baseURL: urlSetting(env, 'ANTHROPIC_BASE_URL')?.replace(/\/v1$/, '') ?? 'https://api.anthropic.com',
  };
}
