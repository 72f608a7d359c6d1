// How each agent is started, and how it spells the steps of `mind.js` as tool calls.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = path.join(ROOT, 'dist/agent-run.js');

const KEY = 'bench-key-0000000000';
const prompt = (test) => `Make this command pass: ${test}`;
export const geminiEnv = (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url });

const geminiTools = (more) => (steps) =>
  steps.flatMap(({ do: step, command, path: file_path, hunks }) => {
    if (step === 'run') return { name: 'run_shell_command', args: { command } };
    if (step === 'read') return { name: 'read_file', args: { file_path } };
    return hunks.map(({ before, after }) => ({
      name: 'replace',
      args: { file_path, old_string: before, new_string: after, ...more },
    }));
  });

export const OURS = {
  name: 'agent-run',
  runsTests: true,
  launch: ({ url, test, task, failed, home, cwd }) => ({
    args: [
      ...(task ? [path.join(home, 'task.json')] : ['--test', test]),
      ...(failed ? ['--failed', failed] : []),
      ...['--out', path.join(home, 'out')],
    ],
    env: geminiEnv(url),
    files: task && { 'task.json': JSON.stringify({ workdir: cwd, ...task }) },
  }),
  calls: geminiTools(),
};

const geminiCli = {
  name: 'gemini',
  package: '@google/gemini-cli',
  launch: ({ url, test }) => ({
    args: ['-p', prompt(test), '--yolo', '-m', 'gemini-3.8-flash', '--output-format', 'json'],
    env: { ...geminiEnv(url), GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      '.gemini/settings.json': JSON.stringify({
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      }),
    },
  }),
  calls: geminiTools({ instruction: 'Fix it.' }),
};

/** Otherwise a long command costs it further requests. */
const WAIT = { yield_time_ms: 300_000 };

const codex = {
  name: 'codex',
  package: '@openai/codex',
  launch: ({ url, test }) => ({
    args: ['exec', '--json', '-s', 'workspace-write', prompt(test)],
    env: { BENCH_KEY: KEY },
    files: {
      '.codex/config.toml': [
        'model_provider = "bench"',
        `sandbox_workspace_write.writable_roots = ${JSON.stringify([path.join(os.homedir(), '.m2')].filter(fs.existsSync))}`,
        `model_providers.bench = { name = "bench", base_url = "${url}/v1", wire_api = "responses", env_key = "BENCH_KEY" }`,
        ...['check_for_update_on_startup', 'analytics.enabled', 'feedback.enabled'].map((key) => `${key} = false`),
        ...['plugins', 'remote_plugin', 'apps', 'daemon_updates', 'in_app_updates'].map(
          (key) => `features.${key} = false`,
        ),
      ].join('\n'),
    },
  }),
  // Its one tool runs a script, which calls the others.
  calls(steps) {
    const lines = steps.map(({ do: step, command, path, hunks }) => {
      if (step !== 'edit')
        return `{ let run = await tools.exec_command(${JSON.stringify({ cmd: command ?? `cat ${path}`, login: false, ...WAIT })});
for (; run.session_id; run = await tools.write_stdin({ session_id: run.session_id, chars: '', ...${JSON.stringify(WAIT)} })) text(run);
text(run); }`;
      const body = hunks.flatMap(({ lines }) => ['@@', ...lines]);
      const patch = ['*** Begin Patch', `*** Update File: ${path}`, ...body, '*** End Patch'].join('\n');
      return `text(await tools.apply_patch(${JSON.stringify(patch)}));`;
    });
    return lines.length > 0
      ? [{ name: 'exec', input: [`// @exec: ${JSON.stringify(WAIT)}`, ...lines].join('\n') }]
      : [];
  },
};

const pi = {
  name: 'pi',
  package: '@earendil-works/pi-coding-agent',
  launch: ({ url, test }) => ({
    args: ['--mode', 'json', '--model', 'google/gemini-3.5-flash', '-p', prompt(test)],
    env: { GEMINI_API_KEY: KEY, PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' },
    files: { '.pi/agent/models.json': JSON.stringify({ providers: { google: { baseUrl: `${url}/v1beta` } } }) },
  }),
  calls: (steps) =>
    steps.map(({ do: step, command, path, hunks }) => {
      if (step === 'run') return { name: 'bash', args: { command } };
      if (step === 'read') return { name: 'read', args: { path } };
      return {
        name: 'edit',
        args: { path, edits: hunks.map(({ before, after }) => ({ oldText: before, newText: after })) },
      };
    }),
};

export const PEERS = [geminiCli, codex, pi];
