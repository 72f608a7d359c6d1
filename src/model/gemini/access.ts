import type { Environment } from '../../task/task.ts';
import { keySetting, NoKey, setting, urlSetting } from '../settings.ts';

/** Where Gemini is served and how we are known there. */
export type Access = { baseUrl?: string; apiVersion?: string } & (
  | { vertexai: boolean; apiKey: string; keyName: string }
  | { vertexai: true; project: string; location: string; keyFile?: string }
);

/** Reads the SDK's variables here, because without a key the SDK would quietly use the machine's Google login. */
export function geminiAccess(env: Environment): Access {
  const switchValue = setting(env, 'GOOGLE_GENAI_USE_ENTERPRISE') ?? setting(env, 'GOOGLE_GENAI_USE_VERTEXAI');
  const vertexai = /^(true|1)$/i.test(switchValue ?? '');
  const where = {
    baseUrl: urlSetting(env, vertexai ? 'GOOGLE_VERTEX_BASE_URL' : 'GOOGLE_GEMINI_BASE_URL'),
    // The SDK's own default, v1, is not known to serve every model and field.
    apiVersion: setting(env, 'GOOGLE_GENAI_API_VERSION') ?? (vertexai ? undefined : 'v1beta'),
  };
  const project = setting(env, 'GOOGLE_CLOUD_PROJECT');
  if (vertexai && project) {
    const location = setting(env, 'GOOGLE_CLOUD_LOCATION') ?? 'global';
    return { ...where, vertexai, project, location, keyFile: setting(env, 'GOOGLE_APPLICATION_CREDENTIALS') };
  }
  // GOOGLE_API_KEY is often there for another Google service, so it comes first on Vertex only.
  for (const keyName of vertexai ? ['GOOGLE_API_KEY', 'GEMINI_API_KEY'] : ['GEMINI_API_KEY', 'GOOGLE_API_KEY']) {
    const apiKey = keySetting(env, keyName);
    if (apiKey) return { ...where, vertexai, apiKey, keyName };
  }
  if (vertexai) throw new Error('Vertex is turned on, but neither GOOGLE_CLOUD_PROJECT nor GOOGLE_API_KEY is set.');
  throw new NoKey(
    'GEMINI_API_KEY is not set. Get a key at https://aistudio.google.com/apikey, or choose another provider with --model.',
  );
}
