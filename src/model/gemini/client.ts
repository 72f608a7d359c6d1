import type { GoogleGenAI, HttpOptions } from '@google/genai/web';
import type { Environment } from '../../task/task.ts';
import { readJson } from '../http/json-reply.ts';
import { send } from '../http/send.ts';
import type { Access } from './access.ts';

export type Client = Pick<GoogleGenAI['models'], 'generateContent'>;

/** The SDK over our transport, whose faults pass through it with the headers that its own errors lack. */
export async function createClient(access: Access, env: Environment): Promise<Client> {
  const cures = {
    key: 'apiKey' in access ? `Check ${access.keyName}.` : 'Check GOOGLE_CLOUD_PROJECT and the roles of your login.',
    model: `Check the model's name${access.baseUrl ? ' and the base URL' : ''}.`,
  };
  // Naming Response now loads Node's fetch classes while the baseline runs, and not on the first request.
  const { json } = Response;
  const fetch: HttpOptions['fetch'] = async (url, init = {}) => {
    const headers = Object.fromEntries(new Headers(init.headers));
    const request = { headers, body: String(init.body), signal: init.signal ?? undefined };
    return json(readJson(await send(new URL(String(url)), request, env), cures));
  };
  const options = { vertexai: access.vertexai, apiVersion: access.apiVersion };
  const httpOptions = { fetch, baseUrl: access.baseUrl };

  if ('apiKey' in access) {
    // The web build has no Google login library, so it loads in a third of the time.
    const { GoogleGenAI } = await import('@google/genai/web');
    return new GoogleGenAI({ ...options, httpOptions, apiKey: access.apiKey }).models;
  }
  const { GoogleGenAI } = await import('@google/genai/node');
  const { project, location, keyFile } = access;
  const googleAuthOptions = { projectId: project, keyFile };
  return withoutDebugLog(() => new GoogleGenAI({ ...options, httpOptions, project, location, googleAuthOptions }))
    .models;
}

/** The SDK remarks on an unused key through console.debug, which would spoil the standard output of `--json`. */
function withoutDebugLog<Value>(make: () => Value): Value {
  const { debug } = console;
  console.debug = () => {};
  try {
    return make();
  } finally {
    console.debug = debug;
  }
}
