import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { execa } from 'execa';
import { parse } from 'yaml';
import { PLACEHOLDER } from '../../../src/github/action-reference.ts';
import { example, METADATA, step } from '../../action/step.js';
import { hostedProject } from '../../github/repository.js';
import { geminiStandIn, KEY } from '../../support/gemini-stand-in.js';
import { BROKEN, cli, FIX, folder, git, project, read, REPOSITORY, WORKING, write } from '../../support/harness.js';
import { act, TOOLS } from './act.js';

const WORKFLOW = '.github/workflows/agent-run.yml';
const ON_PULLS = '.github/workflows/agent-run-pull-request.yml';
const [, ONE_STEP] = /^```yaml\n([^]*?)^```$/m.exec(read(REPOSITORY, 'docs/github-action.md'));
const [NIGHTLY, MATRIX, GITLAB] = ['nightly', 'sharded', 'gitlab-ci'].map(example);
const verdicts = (out) => JSON.parse(read(out, 'summary.json')).tasks.map(({ name, verdict }) => `${name} ${verdict}`);
const CI = {
  '.github/workflows/ci.yml': `on: pull_request
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: npm test
      - uses: actions/upload-artifact@v7
        with: { name: 'results-\${{ github.job }}', path: junit.xml }
`,
};
const THREE_TASKS = 'test: "true"\ntasks: [{ name: a, test: node --test }, { name: b }, { name: c }]\n';

test("actionlint passes the project's workflows, the docs' and init's", async () => {
  await execa(`${TOOLS}/actionlint`, { cwd: REPOSITORY });

  const polyglot = {
    'pnpm-lock.yaml': '',
    '.nvmrc': '22',
    'go.mod': '',
    'a_test.go': '',
    'test_a.py': '',
    '.python-version': '3.13',
  };
  const dir = project({ ...polyglot, ...CI, 'action.yml': read(REPOSITORY, 'action.yml'), [METADATA.runs.main]: '' });
  await cli(['init', '--flaky'], { cwd: dir });
  assert.match(read(dir, ON_PULLS), /ARTIFACT: results-\*\n[^]*failed: .*ci-reports/);
  // As a local action, its inputs and outputs are checked too.
  const written = [WORKFLOW, ON_PULLS, '.github/workflows/agent-run-flaky.yml'].map((file) => read(dir, file));
  const local = [...written, ONE_STEP, NIGHTLY, MATRIX].map((text) => text.replaceAll(PLACEHOLDER, './'));
  write(dir, Object.fromEntries(local.map((text, index) => [`.github/workflows/${index}.yml`, text])));
  await execa(`${TOOLS}/actionlint`, { cwd: dir });
});

test("zizmor passes init's workflows and the docs'", async () => {
  const dir = project(CI);
  await cli(['init', '--flaky', '--action', 'acme/agent-run@v1'], { cwd: dir });
  const documented = [ONE_STEP, MATRIX].map((text) => text.replaceAll(PLACEHOLDER, 'acme/agent-run@v1'));
  write(dir, Object.fromEntries(documented.map((text, index) => [`.github/workflows/${index}.yml`, text])));
  // `init` asks no server, so it can name an action's tag but not its commit.
  write(dir, { 'zizmor.yml': 'rules: { unpinned-uses: { config: { policies: { "*": ref-pin } } } }\n' });
  await execa(`${TOOLS}/../zizmor/bin/zizmor`, ['--offline', '--strict-collection', '--config', 'zizmor.yml', '.'], {
    cwd: dir,
  });
});

test('the one-step workflow repairs', async (t) => {
  const lock = JSON.stringify({ lockfileVersion: 3, packages: { '': {} } });
  const hosted = await hostedProject(t, { [WORKFLOW]: ONE_STEP, 'package-lock.json': lock });
  const done = await act(hosted, WORKFLOW, { turns: [FIX] });
  assert.equal(done.code, 0, done.log);
  assert.deepEqual(verdicts(`${done.artifacts}/agent-run-results`), ['tests fixed']);
  assert.ok(!done.log.includes(KEY));
});

for (const [name, prepare] of Object.entries({
  "init's workflow": ({ dir }) => cli(['init'], { cwd: dir }),
  'the sharded matrix': ({ dir }) => write(dir, { [WORKFLOW]: MATRIX, 'agent-run.yaml': THREE_TASKS }),
})) {
  test(`${name} opens a pull request on the first night, and spends nothing on the second`, async (t) => {
    const hosted = await hostedProject(t, {});
    await prepare(hosted);
    hosted.push({});
    const store = folder();
    for (const requests of [2, 0]) {
      const night = await act(hosted, WORKFLOW, { store, turns: [FIX] });
      assert.equal(night.code, 0, night.log);
      assert.deepEqual(
        [night.requests.length, hosted.github.pulls.length, hosted.github.writes().length],
        [requests, 1, 1],
        night.log,
      );
    }
  });
}

test('a nightly job fetches the commits in which it finds the one that broke the tests', async (t) => {
  const { bare, push, head } = await hostedProject(t, { 'src/sum.js': WORKING });
  const results = path.join(folder(), 'results');
  const night = (script) => {
    const checkout = folder();
    git(checkout, 'clone', '-q', '--depth=1', `file://${bare}`, '.');
    return step(checkout, { test: 'node --test', out: results, history: results }, script);
  };
  await night();
  push({ 'src/sum.js': BROKEN });
  const culprit = head();
  for (const file of ['a.md', 'b.md']) push({ [file]: '' });
  const { stdout } = await night({ turns: [FIX] });
  assert.equal(JSON.parse(read(results, 'summary.json')).tasks[0].culprit?.commit, culprit, stdout);
});

test("the GitLab pipeline's commands shard, merge and remember", async (t) => {
  const model = await geminiStandIn({ turns: [FIX] });
  t.after(model.close);
  const dir = project({ 'agent-run.yaml': THREE_TASKS });
  const { repair, digest } = parse(GITLAB);
  const bin = folder();
  fs.writeFileSync(`${bin}/agent-run`, `#!/bin/sh\nexec node "${REPOSITORY}/dist/agent-run.js" "$@"\n`, {
    mode: 0o755,
  });
  const shared = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: folder(),
    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: model.url,
  };
  const job = ({ script }, env) =>
    execa('sh', ['-c', script.at(-1)], { cwd: dir, env: { ...shared, ...env }, extendEnv: false });

  for (let night = 0; night < 2; night++) {
    fs.rmSync(`${dir}/shards`, { recursive: true, force: true });
    for (let index = 1; index <= repair.parallel; index++)
      await job(repair, { CI_NODE_INDEX: index, CI_NODE_TOTAL: repair.parallel });
    await job(digest);
    assert.deepEqual(verdicts(`${dir}/agent-run-results`).sort(), ['a fixed', 'b passed', 'c passed']);
    assert.equal(model.requests.length, 2);
  }
});
