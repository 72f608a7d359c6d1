// The tools of a task on a real sandbox, with no model and no gate.
import { HOSTING } from '../../src/ecosystems/registry.ts';
import { createSandboxes } from '../../src/sandbox/sandboxes.ts';
import { Site } from '../../src/sandbox/site.ts';
import { resolveTask } from '../../src/task/load.ts';
import { openToolbox } from '../../src/tools/toolbox.ts';
import { Redactor } from '../../src/transcript/redactor.ts';
import { treeNow } from '../support/tree.js';
import { folder } from '../support/harness.js';

export const SECRET = 'canary-5f1c9e27b8d04a63';
const byShape = new Redactor().redact;
const redact = (text) => byShape(text.replaceAll(SECRET, '[redacted]'));

/** A sandbox on `dir` that lasts as long as the test `t`. */
export async function sandboxOn(t, dir, fields = {}) {
  const env = { PATH: process.env.PATH, HOME: folder() };
  const task = await resolveTask({ workdir: dir, test: 'true', ...fields }, { cwd: dir, env, flags: {} });
  const tree = await treeNow(task, { hide: [], env });
  const site = new Site(task, tree, env, [], HOSTING);
  const sandboxes = createSandboxes(task, tree, env, site);
  t.after(() => site.dispose());
  return { task, tree, env, sandbox: await sandboxes.open(), signal: new AbortController().signal };
}

export async function openTools(t, dir, fields, hostEnv) {
  let toolbox;
  t.after(() => toolbox?.close());
  const { task, tree, env, sandbox, signal } = await sandboxOn(t, dir, fields);
  const [notes, shellsFolder] = [[], folder()];
  const unredact = (text, original) => (original.includes(SECRET) ? text.replaceAll('[redacted]', SECRET) : text);
  const context = {
    sandbox,
    signal,
    shellsFolder,
    redact,
    unredact,
    vet: async () => {},
    note: (text) => notes.push(text),
  };
  toolbox = await openToolbox({ ...context, task, tree }, { ...env, ...hostEnv });

  const prepare = (name, args = {}) => toolbox.tools.find((tool) => tool.name === name).prepare(args);
  const use = async (name, args) => (await (await prepare(name, args)).run('call-1')).text;
  const sh = (command, more) => use('run_shell_command', { command, ...more });
  return { ...toolbox, redact, sandbox, notes, shellsFolder, prepare, use, sh };
}

export const pidIn = (result) => Number(/Background PIDs: (\d+)/.exec(result)[1]);

/** Asks again until the answer matches. */
export async function eventually(ask, pattern) {
  for (const deadline = Date.now() + 15_000; ; await new Promise((resolve) => setTimeout(resolve, 25))) {
    const answer = await ask();
    if (pattern.test(answer)) return answer;
    if (Date.now() > deadline) throw new Error(`Still waiting for ${pattern} in:\n${answer}`);
  }
}
