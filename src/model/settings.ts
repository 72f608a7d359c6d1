// Variables that configure a provider, and how much its model may think and write in one reply.
// A bad value throws an error that names the variable and never shows a secret.
import type { Environment } from '../task/task.ts';
import type { Purpose } from '../transcript/format.ts';
import type { Listing } from './catalog.ts';

const LEVELS = ['minimal', 'low', 'medium', 'high', 'xhigh'];
/** The first that a model has is used. Tool loops need `medium`. */
const WANTED: Record<Purpose, string[]> = {
  agent: ['medium'],
  review: ['low'],
  classifier: ['minimal', 'low'],
  search: ['minimal', 'low'],
};
/** Thinking counts against these. */
const OUTPUT_TOKENS: Record<Purpose, number> = { agent: 32_768, review: 8192, classifier: 4096, search: 8192 };

/** No key was given at all. Unlike a bad setting, that may be meant: `agent-run verify` can do without one. */
export class NoKey extends Error {}

/** CI systems turn a missing secret into an empty string, and pasted ones often end in a newline. */
export function setting(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

export function keySetting(env: Environment, name: string): string | undefined {
  const key = setting(env, name);
  if (key && /[^!-~]/.test(key)) throw new Error(`${name} holds a space or a character that no key has.`);
  return key;
}

export function urlSetting(env: Environment, name: string): string | undefined {
  const url = setting(env, name);
  if (url && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw new Error(`${name} must be a URL that starts with http:// or https://.`);
  }
  return url?.replace(/\/+$/, '');
}

export function numberSetting(env: Environment, name: string, max: number): number | undefined {
  const text = setting(env, name);
  if (text === undefined) return undefined;
  const number = Number(text);
  if (!(number > 0 && number <= max)) throw new Error(`${name} must be a number above 0, up to ${max}; got "${text}".`);
  return number;
}

export function stallMs(env: Environment, defaultSeconds: number): number {
  return (numberSetting(env, 'AGENT_RUN_REPLY_SECONDS', 86_400) ?? defaultSeconds) * 1000;
}

export interface Effort {
  /** None for a model that is not listed, since a level that a model lacks is an error. */
  level: string | undefined;
  outputTokens: number;
}

/** `most` bounds the reply, unless the user has set its length. */
export function effortOf(env: Environment, listing?: Listing): (purpose: Purpose, most?: number) => Effort {
  const chosen = setting(env, 'AGENT_RUN_THINKING')?.toLowerCase();
  if (chosen && !LEVELS.includes(chosen)) {
    throw new Error(`AGENT_RUN_THINKING must be one of ${LEVELS.join(', ')}; got "${chosen}".`);
  }
  const length = numberSetting(env, 'AGENT_RUN_OUTPUT_TOKENS', 1e7);
  return (purpose, most = Infinity) => ({
    level: (purpose === 'agent' && chosen) || WANTED[purpose].find((level) => listing?.efforts?.includes(level)),
    outputTokens: Math.ceil(length ?? Math.min(OUTPUT_TOKENS[purpose], listing?.outputTokens ?? Infinity, most)),
  });
}
