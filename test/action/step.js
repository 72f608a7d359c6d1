// Starts the Action's entry as GitHub's runner does.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { geminiStandIn, KEY } from '../support/gemini-stand-in.js';
import { cli, folder, REPOSITORY, write } from '../support/harness.js';

export const METADATA = parse(fs.readFileSync(path.join(REPOSITORY, 'action.yml'), 'utf8'));

export async function step(cwd, inputs, { root = REPOSITORY, env, during, timeout, ...script } = {}) {
  const model = await geminiStandIn(script);
  const files = write(folder(), { output: '', summary: '' });
  const given = { 'gemini-api-key': KEY, ...inputs };
  const variables = Object.keys(METADATA.inputs).map((name) => [`INPUT_${name.toUpperCase()}`, given[name] ?? '']);
  const done = await cli([], {
    script: path.join(root, METADATA.runs.main),
    cwd,
    timeout,
    during: during && ((child) => during(child, model)),
    env: {
      ...Object.fromEntries(variables),
      GOOGLE_GEMINI_BASE_URL: model.url,
      GITHUB_ACTIONS: 'true',
      GITHUB_WORKSPACE: cwd,
      GITHUB_OUTPUT: `${files}/output`,
      GITHUB_STEP_SUMMARY: `${files}/summary`,
      RUNNER_TEMP: files,
      ...env,
    },
  }).finally(model.close);

  const [output, summary] = ['output', 'summary'].map((name) => fs.readFileSync(path.join(files, name), 'utf8'));
  const outputs = [...output.matchAll(/^([\w-]+)<<(\S+)\n([^]*?)\n\2$/gm)].map(([, name, , value]) => [name, value]);
  return { ...done, outputs: Object.fromEntries(outputs), summary, requests: model.requests, temp: files };
}

export const example = (name) => fs.readFileSync(path.join(REPOSITORY, 'docs/examples', `${name}.yml`), 'utf8');
