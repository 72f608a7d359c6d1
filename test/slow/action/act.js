// Runs workflows under act, on this machine. Each action but agent-run is a stand-in, so nothing is asked of GitHub.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { PLACEHOLDER } from '../../../src/github/action-reference.ts';
import { METADATA } from '../../action/step.js';
import { geminiStandIn, KEY } from '../../support/gemini-stand-in.js';
import { TOKEN } from '../../support/github-stand-in.js';
import { folder, REPOSITORY, write } from '../../support/harness.js';

/** Installed by .ci/setup/actions.sh. */
export const TOOLS = path.join(os.homedir(), '.cache/agent-run-ci/actions/bin');

/** What the actions for caches and artifacts do to files. Like the real one, an upload leaves out hidden files. */
const STAND_INS = {
  // Only for a step with a `ref`: act does a plain checkout itself.
  'actions/checkout@v7': {
    '.': 'git init -q; git remote add origin "$REMOTE"; git fetch -q --depth=1 origin "$WITH_REF"; git checkout -q FETCH_HEAD',
  },
  'actions/setup-node@v7': { '.': ':' },
  'actions/cache@v6': {
    restore: 'if [ -d "$STORE/cache" ]; then cp -r "$STORE/cache" "$WITH_PATH"; fi',
    save: 'rm -rf "$STORE/cache"; cp -r "$WITH_PATH" "$STORE/cache"',
  },
  'actions/upload-artifact@v7': {
    '.': 'mkdir -p "$ARTIFACTS/$WITH_NAME"; cp -r "$WITH_PATH"/* "$ARTIFACTS/$WITH_NAME"',
  },
  'actions/download-artifact@v8': {
    '.': 'mkdir -p "$WITH_PATH"; cp -r "$ARTIFACTS"/${WITH_PATTERN:-$WITH_NAME/.} "$WITH_PATH"',
  },
};

function composite(run) {
  const names = ['name', 'path', 'pattern', 'ref'];
  const env = Object.fromEntries(names.map((name) => [`WITH_${name.toUpperCase()}`, `\${{ inputs.${name} }}`]));
  const inputs = Object.fromEntries(names.map((name) => [name, { default: '' }]));
  return JSON.stringify({
    name: 'stand-in',
    inputs,
    runs: { using: 'composite', steps: [{ shell: 'bash', run, env }] },
  });
}

function localActions() {
  const release = folder();
  for (const part of ['action.yml', 'package.json', METADATA.runs.main, 'dist']) {
    fs.cpSync(path.join(REPOSITORY, part), path.join(release, part), { recursive: true });
  }
  const standIns = Object.entries(STAND_INS).map(([name, parts]) => {
    const files = Object.entries(parts).map(([part, run]) => [`${part}/action.yml`, composite(run)]);
    return `${name}=${write(folder(), Object.fromEntries(files))}`;
  });
  return [`${PLACEHOLDER}=${release}`, ...standIns].map((mapping) => `--local-repository=${mapping}`);
}

/**
 * Runs one workflow of a `hostedProject`. `store` keeps the cache from run to run, `event` is a pull request's, and
 * `programs` are scripts that stand in for a runner's own.
 */
export async function act({ dir, github }, workflow, { store = folder(), event, programs = {}, ...script } = {}) {
  const model = await geminiStandIn(script);
  const [home, artifacts] = [folder(), folder()];
  const { GITHUB_TOKEN: _, ...where } = github.env;
  const trigger = event
    ? ['pull_request', '--eventpath', `${write(folder(), { event: JSON.stringify(event) })}/event`]
    : ['workflow_dispatch'];
  const variables = {
    ...where,
    REMOTE: `file://${github.bare}`,
    GOOGLE_GEMINI_BASE_URL: model.url,
    STORE: store,
    ARTIFACTS: artifacts,
  };
  const args = [
    ...[...trigger, '--workflows', workflow, '--platform', 'ubuntu-latest=-self-hosted'],
    ...['--github-instance', new URL(github.url).host, '--action-offline-mode', '--no-cache-server'],
    ...['--artifact-server-addr', '127.0.0.1', '--cache-server-addr', '127.0.0.1'],
    ...['--secret', `GEMINI_API_KEY=${KEY}`, '--secret', `GITHUB_TOKEN=${TOKEN}`],
    ...Object.entries(variables).map(([name, value]) => `--env=${name}=${value}`),
    ...localActions(),
  ];
  const env = {
    PATH: `${write(folder(), programs)}:${TOOLS}:${process.env.PATH}`,
    HOME: home,
    ACT_DISABLE_VERSION_CHECK: '1',
  };
  const options = { cwd: dir, env, extendEnv: false, all: true, reject: false, stdin: 'ignore', timeout: 120_000 };
  const { exitCode, all } = await execa(path.join(TOOLS, 'act'), args, options).finally(model.close);
  return { code: exitCode, log: all, requests: model.requests, artifacts };
}
