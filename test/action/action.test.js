import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { PLACEHOLDER } from '../../src/github/action-reference.ts';
import { DEFAULT_SCHEDULE } from '../../src/github/schedule.ts';
import { nightlyWorkflow, pullRequestWorkflow } from '../../src/github/workflow.ts';
import { hostedProject } from '../github/repository.js';
import { KEY } from '../support/gemini-stand-in.js';
import { TOKEN } from '../support/github-stand-in.js';
import { cli, FIX, folder, git, project, read, TESTS, until, write } from '../support/harness.js';
import { example, step } from './step.js';

describe('the Action', { concurrency: 2 }, () => {
  test('two nights: the first opens a pull request, the second asks nothing and opens nothing', async (t) => {
    const { bare, github, push } = await hostedProject(t, {});
    const cache = path.join(folder(), 'results');

    async function night(script) {
      const checkout = folder();
      git(checkout, 'clone', '-q', bare, '.');
      const results = path.join(checkout, 'agent-run-results');
      if (fs.existsSync(cache)) fs.cpSync(cache, results, { recursive: true });
      const repair = await step(checkout, { tasks: 'agent-run.yaml', history: 'agent-run-results' }, script);
      assert.deepEqual([repair.code, repair.outputs.verdict], [0, 'fixed'], repair.stdout);
      fs.rmSync(cache, { recursive: true, force: true });
      fs.cpSync(results, cache, { recursive: true });

      const publish = await step(
        folder(),
        { command: 'publish', results: cache, 'github-token': TOKEN },
        { env: github.env },
      );
      assert.equal(publish.code, 0, publish.stdout);
      assert.deepEqual(JSON.parse(publish.outputs['pull-requests']), [github.pulls[0].html_url]);
      return { repair, publish };
    }

    const scratch = project();
    await cli(['init'], { cwd: scratch });
    push({ 'agent-run.yaml': read(scratch, 'agent-run.yaml') });
    const first = await night({ turns: [FIX] });
    assert.equal(first.repair.requests.length, 2);
    assert.match(github.git('show', 'agent-run/tests:src/sum.js'), /let i = 0/);
    assert.match(first.publish.summary, /opened \[#1\]/);

    push({ 'README.md': 'A day of unrelated work.\n' });
    const second = await night();
    assert.deepEqual([second.repair.requests.length, github.pulls.length, github.writes().length], [0, 1, 1]);
    assert.match(second.publish.summary, /unchanged/);
  });

  test('takes inputs as flags, sets its outputs, and masks its secrets', async () => {
    const workspace = folder();
    const dir = path.join(workspace, 'checkout');
    fs.renameSync(project({ 'job.yaml': 'test: env && node --test\npermissions: { mode: default }\n' }), dir);
    const inputs = {
      tasks: '\ncheckout/*.yaml\n',
      out: 'my results',
      apply: 'True',
      'permission-mode': 'accept-edit',
      'github-token': TOKEN,
    };
    const done = await step(workspace, inputs, { turns: [FIX] });

    const out = path.join(workspace, 'my results');
    assert.deepEqual(
      done.outputs,
      { verdict: 'fixed', fixed: '1', out, junit: `${out}/junit.xml`, summary: `${out}/summary.json` },
      done.stdout,
    );
    assert.equal(done.summary, read(out, 'summary.md'));
    assert.match(read(dir, 'src/sum.js'), /let i = 0/);
    assert.match(done.stdout, /^::warning title=job%3A adds every item,file=checkout\/test\/sum\.test\.js,line=6::/m);
    const masks = `::add-mask::${KEY}\n::add-mask::${TOKEN}\n`;
    assert.ok(done.stdout.startsWith(masks));
    const rest = done.stdout.slice(masks.length) + done.stderr + read(out, 'job/transcript.json');
    for (const secret of [KEY, TOKEN, 'INPUT_', 'GITHUB_OUTPUT=']) assert.ok(!rest.includes(secret), secret);
  });

  test('gives each task a log group, and obeys no text from the tests or the model', async () => {
    const forged = 'x\n::warning::forged\r ::stop-commands::forged ##[error]forged';
    const dir = project({
      'test/sum.test.js': TESTS.replace("'adds every item'", JSON.stringify(forged)),
      'job.yaml': 'test: node --test\ntasks: [{ name: "::a" }, { name: "##[group]b" }]\n',
    });
    const done = await step(
      dir,
      { tasks: 'job.yaml', concurrency: '2' },
      { turns: [{ name: 'give_up', args: { reason: forged } }] },
    );
    assert.deepEqual([done.code, done.outputs.verdict, done.stderr], [1, 'needs-human', '']);
    assert.match(done.stdout, /forged/);
    assert.doesNotMatch(done.stdout, /##\[/);
    const commands = done.stdout.split(/[\r\n]/).flatMap((line) => /^\s*::([\w-]*)/.exec(line)?.[1] ?? []);
    assert.deepEqual(commands, ['add-mask', 'group', 'endgroup', 'group', 'endgroup', ...Array(4).fill('error')]);
  });

  test('reports when the job is cancelled', async () => {
    const during = async (child, model) => {
      await until(() => model.requests.length > 0);
      child.kill('SIGINT');
    };
    const done = await step(project(), { test: 'node --test' }, { latency: 30_000, during });
    assert.deepEqual([done.code, done.outputs.verdict], [130, 'cancelled']);
    assert.match(done.summary, /cancelled/);
    assert.match(read(done.outputs.junit), /<error/);
  });

  test('merges shards, and fails for one that never reported', async () => {
    const dir = project({ 'job.yaml': 'test: "true"\ntasks: [{ name: a }, { name: b }]\n' });
    await step(dir, { tasks: 'job.yaml', shard: '1/2', out: 'shards/1' });
    const done = await step(dir, { command: 'report', results: 'shards/*' });
    assert.deepEqual([done.code, done.outputs.verdict], [3, 'error'], done.stdout);
    assert.match(done.summary, /1 of 2 tasks reported/);
  });

  test('sets the sandbox up on a hosted runner only', async () => {
    // With only this folder on PATH there is no bubblewrap, and apt-get does nothing but leave a mark.
    const bin = write(folder(), { 'apt-get': '#!/bin/sh\n: >"$0.called"\n', sudo: '#!/bin/sh\nshift\nexec "$@"\n' });
    for (const name of ['apt-get', 'sudo']) fs.chmodSync(path.join(bin, name), 0o755);
    fs.symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), path.join(bin, 'git'));
    for (const [RUNNER_ENVIRONMENT, installs] of [
      ['self-hosted', false],
      ['github-hosted', true],
    ]) {
      const done = await step(project(), { test: 'true' }, { env: { PATH: bin, RUNNER_ENVIRONMENT } });
      assert.equal(fs.existsSync(path.join(bin, 'apt-get.called')), installs);
      assert.equal(done.code, 3);
      assert.match(done.stdout, /^::error .*doctor --install/m);
    }
  });

  test("takes the event's pull request unless an input says otherwise, and skips a fork's", async (t) => {
    const { dir, github, openPull, results } = await hostedProject(t);
    const { pull } = openPull({ more: '' }, { title: 'More' });
    const on = (pull_request) => {
      const GITHUB_EVENT_PATH = `${write(folder(), { event: JSON.stringify({ pull_request }) })}/event`;
      return { env: { ...github.env, GITHUB_EVENT_PATH } };
    };
    const baseOf = async (inputs, event) => {
      const { outputs } = await step(dir, { test: 'true', ...inputs }, on(event));
      return JSON.parse(read(outputs.out, 'tests/transcript.json')).task.base;
    };
    assert.deepEqual(await baseOf({ base: 'HEAD~1' }, pull), { ref: 'HEAD~1', description: 'More' });
    assert.equal(await baseOf({}, { ...pull, state: 'closed' }), undefined);

    const inputs = { command: 'publish', results: results({}), 'github-token': TOKEN };
    const done = await step(folder(), inputs, on(github.add({ head: 'feature', fork: 'stranger' })));
    assert.deepEqual([done.code, github.requests], [0, []]);
    assert.match(done.stdout, /^::notice .*fork/m);
  });

  test('names a bad input', async () => {
    const cases = [
      [{}, /input tasks/],
      [{ command: 'fix' }, /run, report, publish/],
      [{ test: 'true', apply: 'yes' }, /apply/],
    ];
    for (const [inputs, message] of cases) {
      const done = await step(folder(), inputs);
      assert.equal(done.code, 2);
      assert.match(done.stdout.match(/^::error .*/m)[0], message);
    }
  });

  test('the docs show the workflows that init writes', () => {
    const workflow = { action: PLACEHOLDER, taskFile: 'agent-run.yaml', keys: ['GEMINI_API_KEY'], steps: [] };
    assert.equal(example('nightly'), nightlyWorkflow(workflow, DEFAULT_SCHEDULE));
    assert.equal(example('pull-request'), pullRequestWorkflow(workflow));
  });
});
