// Each agent gets a bug and gives `{ fixed, detail }`. Its transcript goes to `out`.
import fs from 'node:fs';
import path from 'node:path';
import { PEERS } from '../../bench/support/agents.js';
import { installPeer } from '../../bench/support/peers.js';
import { quote } from '../../src/sandbox/quote.ts';
import { runCommand } from '../../src/sandbox/run-command.ts';
import { HOSTING } from '../../src/ecosystems/registry.ts';
import { createSandboxes } from '../../src/sandbox/sandboxes.ts';
import { Site } from '../../src/sandbox/site.ts';
import { cli, folder, repository, write } from '../support/harness.js';
import { treeOf } from '../support/sandbox.js';

const TEST = 'node --test';

export async function agentRun(bug, { model, url, limits, out }) {
  const task = { name: bug.name, workdir: repository(bug.files), test: TEST, model };
  const file = JSON.stringify({ ...task, limits: { turns: limits.turns, time: `${limits.seconds}s` } });
  const { stdout, stderr } = await cli(['task.json', '--json', '--out', path.join(out, bug.name)], {
    cwd: write(folder(), { 'task.json': file }),
    env: { ...process.env, ...(url && { OPENAI_BASE_URL: url }) },
    timeout: (limits.seconds + 60) * 1000,
  });
  const result = JSON.parse(stdout || '{}').tasks?.[0];
  if (!result) throw new Error(stderr);
  return { fixed: result.verdict === 'fixed', detail: `${result.verdict}: ${result.reason}`, usage: result.usage };
}

export function installPi(peers) {
  return installPeer(
    PEERS.find(({ name }) => name === 'pi'),
    peers,
  );
}

/** pi runs whatever the model says, so it gets our sandbox, from which only the model's port can be reached. */
export async function pi(peer, bug, { model, url, limits, out }) {
  const env = { PATH: `${path.join(peer.folder, 'node_modules/.bin')}:${process.env.PATH}` };
  const {
    task,
    tree,
    env: hostEnv,
  } = await treeOf(repository(bug.files), { env, fields: { ports: [Number(new URL(url).port)] } });
  const site = new Site(task, tree, hostEnv, [], HOSTING);
  const sandboxes = createSandboxes(task, tree, hostEnv, site);
  try {
    const sandbox = await sandboxes.open();
    const id = model.replace('openai/', '');
    const models = [{ id, contextWindow: limits.contextTokens, maxTokens: limits.outputTokens }];
    const providers = { local: { baseUrl: url, api: 'openai-completions', apiKey: 'none', models } };
    const settings = `${sandbox.scratch}/pi`;
    await sandbox.write(`${settings}/models.json`, JSON.stringify({ providers }));
    // Its default reserve for summaries is larger than a small context.
    await sandbox.write(`${settings}/settings.json`, JSON.stringify({ compaction: { enabled: false } }));

    const command = quote('pi', '--mode', 'json', '--model', `local/${id}`, '-p', `Make this command pass: ${TEST}`);
    const quiet = { PI_CODING_AGENT_DIR: settings, PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' };
    const ran = await runCommand(sandbox, `${command} | grep '"message_end"'`, {
      env: quiet,
      timeout: limits.seconds * 1000,
    });
    if (!ran.stdout && !ran.timedOut) throw new Error(`pi did not start: ${ran.stderr}`);
    fs.mkdirSync(out, { recursive: true });
    fs.writeFileSync(path.join(out, `${bug.name}.jsonl`), ran.stdout);

    // Only its change to the source counts, as with ours.
    const source = `src/${bug.name}.js`;
    const clean = await sandboxes.open();
    await clean.write(source, await sandbox.read(source).catch(() => bug.files[source]));
    const { code } = await runCommand(clean, TEST, { timeout: 30_000 });
    return { fixed: code === 0, detail: code === 0 ? 'fixed' : 'not-fixed' };
  } finally {
    await site.dispose();
  }
}
