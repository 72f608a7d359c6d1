import { GoogleGenAI } from '@google/genai/web';
import type { Environment } from '../../task/task.ts';
import type { Listing } from '../catalog.ts';
import type { Provider } from '../provider.ts';
import { effortOf, stallMs } from '../settings.ts';
import { createTransport, throwFault } from '../transport.ts';
import { type Access, geminiAccess } from './access.ts';
import { toConfig, toContents, toMessage, usageOf } from './generate-content.ts';

const CONTEXT_TOKENS = 1_048_576;

export async function geminiProvider(model: string, env: Environment, listing?: Listing): Promise<Provider> {
  const effort = effortOf(env, listing);
  const client = await createClient(geminiAccess(env), env);
  return {
    stallMs: stallMs(env, 300),
    contextTokens: () => Promise.resolve(listing?.contextTokens ?? CONTEXT_TOKENS),
    async attempt(request) {
      const config = toConfig(request, effort(request.purpose));
      const response = await client
        .generateContent({ model, contents: toContents(request.messages), config })
        .catch(throwFault);
      const usage = usageOf(response, request);
      return { message: toMessage(response, usage), usage };
    },
  };
}

async function createClient(access: Access, env: Environment): Promise<Pick<GoogleGenAI['models'], 'generateContent'>> {
  const cures = {
    key: 'apiKey' in access ? `Check ${access.keyName}.` : 'Check GOOGLE_CLOUD_PROJECT and the roles of your login.',
    model: `Check the model's name${access.baseUrl ? ' and the base URL' : ''}.`,
  };
  const options = { vertexai: access.vertexai, apiVersion: access.apiVersion };
  const httpOptions = { fetch: createTransport(env, cures), baseUrl: access.baseUrl };

  if ('apiKey' in access) return new GoogleGenAI({ ...options, httpOptions, apiKey: access.apiKey }).models;
  // Only Vertex AI needs the build with Google's login library, which takes three times as long to load.
  const { GoogleGenAI: VertexAI } = await import('@google/genai/node');
  const { project, location, keyFile } = access;
  const googleAuthOptions = { projectId: project, keyFile };
  // The SDK remarks on an unused key through console.debug, which would spoil the standard output of `--json`.
  const { debug } = console;
  console.debug = () => {};
  try {
    return new VertexAI({ ...options, httpOptions, project, location, googleAuthOptions }).models;
  } finally {
    console.debug = debug;
  }
}
