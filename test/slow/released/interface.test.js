// samples/interface.json has what the manual, the help and action.yml of release 0.1.0 gave, and the tasks that it
// loaded from those files. Never change it.
import assert from 'node:assert/strict';
import test from 'node:test';
import { parseCommand } from '../../../src/cli/arguments.ts';
import { loadTasks } from '../../../src/task/load.ts';
import { METADATA, step } from '../../action/step.js';
import { cli, FIX, folder, project, read, WORKING, write } from '../../support/harness.js';

const { taskFiles, commandLines, flags, action } = JSON.parse(read('test/slow/released/samples/interface.json'));

/** The defaults that CHANGELOG.md says have changed. */
const NEW_DEFAULTS = ['review'];

/** `now` without the keys that `then` lacks. */
function within(then, now) {
  if (typeof then !== 'object' || typeof now !== 'object' || Array.isArray(then)) return now;
  return Object.fromEntries(Object.keys(then).map((key) => [key, within(then[key], now[key])]));
}

test('each task file loads, and means what it meant', async () => {
  for (const { source, tasks } of taskFiles) {
    const cwd = write(folder(), { 'task.yaml': source });
    for (const [, workdir] of source.matchAll(/\bworkdir: (\w[\w/-]*)/g)) write(cwd, { [`${workdir}/.keep`]: '' });
    const given = /\btest:/.test(source) ? {} : { test: 'true' };
    const loaded = await loadTasks(['task.yaml'], { cwd, env: {}, flags: given });
    for (const key of NEW_DEFAULTS.filter((key) => !source.includes(`${key}:`)))
      for (const task of tasks) delete task[key];
    assert.deepEqual(
      loaded.map((task, index) => within(tasks[index], task)),
      tasks,
      source,
    );
  }
});

test('each command line is taken', async () => {
  for (const { args } of commandLines) await assert.doesNotReject(parseCommand(args), args.join(' '));
});

test('each command has all of its flags', async () => {
  for (const [command, names] of Object.entries(flags)) {
    const { stdout } = await cli([command, '--help']);
    for (const name of names) assert.match(stdout, new RegExp(`^ +(-\\w, )?${name}\\s`, 'm'), `${command} ${name}`);
  }
});

test('the Action has each input with its default, and each output', () => {
  for (const [name, value] of Object.entries(action.inputs)) assert.equal(METADATA.inputs[name].default ?? null, value);
  for (const name of action.outputs) assert.ok(METADATA.outputs[name], name);
});

test("the Action obeys that release's inputs for a run and for a merge", async () => {
  const dir = project({ 'jobs.yaml': 'test: "false"\ntasks: [{ name: a }, { name: b }]\n' });
  const inputs = {
    ...{ command: 'run', tasks: 'jobs.yaml', test: 'node --test', model: 'gemini-3.5-flash-lite', out: 'first' },
    ...{ 'permission-mode': 'accept-edit', sandbox: 'bubblewrap', apply: 'true', concurrency: '1', shard: '1/2' },
    ...{ history: 'first', 'max-cost': '1' },
  };
  const ran = await step(dir, inputs, { turns: [FIX] });
  assert.deepEqual([ran.code, ran.outputs.verdict, ran.outputs.fixed], [0, 'fixed', '1'], ran.stdout);
  const { task } = JSON.parse(read(dir, 'first/a/transcript.json'));
  assert.deepEqual([task.model, task.permissions.mode], [inputs.model, 'accept-edit']);
  assert.equal(read(dir, 'src/sum.js'), WORKING);

  const merged = await step(dir, { command: 'report', results: 'first', out: 'all' });
  const verdicts = JSON.parse(read(merged.outputs.summary)).tasks.map(({ verdict }) => verdict);
  assert.deepEqual(verdicts, ['fixed', 'error']);
});
