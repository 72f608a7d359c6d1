// The workflow that init writes for pull requests, with both of its jobs.
import assert from 'node:assert/strict';
import test from 'node:test';
import { hostedProject } from '../../github/repository.js';
import { BROKEN, cli, edit, IMPORTS, read, WORKING } from '../../support/harness.js';
import { act, TOOLS } from './act.js';

const WORKFLOW = '.github/workflows/agent-run-pull-request.yml';
const FEATURE = {
  'src/mean.js': 'export const mean = (items) => items.reduce((a, b) => a + b) / (items.length - 1);\n',
  'test/mean.test.js': `${IMPORTS}import { mean } from '../src/mean.js';\ntest('mean', () => assert.equal(mean([2, 4]), 3));\n`,
};

const CI = `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: npm test
      - uses: actions/upload-artifact@v7
        with: { name: junit, path: junit.xml }
`;

/** Of the branch's two red runs, only the older has a report. */
const GH = `#!/bin/bash
[[ $GH_TOKEN && $GH_REPO ]] || exit 4
case "$*" in
  'run list --branch feature --status failure '*) printf '12\\n11\\n' ;;
  'run download 11 --pattern junit --dir '*) mkdir -p "$7/junit" &&
    echo '<testsuite><testcase name="mean" file="test/mean.test.js"><failure/></testcase></testsuite>' >"$7/junit/junit.xml" ;;
  *) exit 1 ;;
esac
`;

const PAYLOADS = JSON.parse(
  read(TOOLS, '../payloads/node_modules/@octokit/webhooks-examples/api.github.com/index.json'),
);

/** A payload that GitHub once sent, made to be about this pull request. */
function eventOf({ number, title, body, head, base }, github, action) {
  const real = PAYLOADS.find(({ name }) => name === 'pull_request').examples.find((each) => each.action === action);
  const side = (name, { ref, repo }) => {
    const its = real.pull_request[name];
    return { ...its, ref, sha: github.tip(ref), repo: { ...its.repo, ...repo } };
  };
  const pull = { ...real.pull_request, number, title, body, head: side('head', head), base: side('base', base) };
  return { ...real, number, pull_request: pull, repository: { ...real.repository, ...base.repo } };
}

async function projectWithWorkflow(t) {
  const hosted = await hostedProject(t, { 'src/sum.js': WORKING, '.github/workflows/ci.yml': CI });
  await cli(['init'], { cwd: hosted.dir });
  const pushing = read(hosted.dir, WORKFLOW).replace('push: false', 'push: true').replace('read # write', 'write #');
  hosted.push({ [WORKFLOW]: pushing });
  return hosted;
}

test('a red pull request gets a comment and a commit, on which it is green for nothing', async (t) => {
  const hosted = await projectWithWorkflow(t);
  const { github } = hosted;
  const { pull, commit } = hosted.openPull(FEATURE, { title: 'Add the mean', body: 'Of a list of prices.' });
  commit({ 'README.md': 'Means too.\n' });
  hosted.push({ 'NEWS.md': 'Main has moved on.\n' });
  const red = github.tip('feature');

  const turns = [edit('src/mean.js', '(items.length - 1)', 'items.length')];
  const first = await act(hosted, WORKFLOW, { event: eventOf(pull, github, 'opened'), turns, programs: { gh: GH } });
  assert.equal(first.code, 0, first.log);
  assert.doesNotMatch(first.log, /Cannot fetch/);
  assert.match(read(first.artifacts, 'agent-run-results/tests/events.jsonl'), /"phase":"baseline","focused":true/);
  const { task } = JSON.parse(read(first.artifacts, 'agent-run-results/tests/transcript.json'));
  assert.deepEqual(task.base, { ref: 'origin/main', description: 'Add the mean\n\nOf a list of prices.' });
  assert.match(first.requests[0].raw, /Of a list of prices/);
  assert.equal(github.git('rev-parse', 'feature^'), red, first.log);
  assert.match(github.comments[0].body, new RegExp(`1 fixed[^]*${github.tip('feature')}`));

  const second = await act(hosted, WORKFLOW, {
    event: eventOf(pull, github, 'synchronize'),
    programs: { gh: '#!/bin/sh\nexit 1\n' },
  });
  assert.equal(second.code, 0, second.log);
  assert.equal(JSON.parse(read(second.artifacts, 'agent-run-results/summary.json')).tasks[0].verdict, 'passed');
  assert.deepEqual([second.requests, github.pulls.length, github.comments.length, github.violations], [[], 1, 1, []]);
  assert.match(github.comments[0].body, /green now/);
});

test("a fork's pull request is skipped with a notice", async (t) => {
  const hosted = await projectWithWorkflow(t);
  const { pull } = hosted.openPull({ 'src/sum.js': BROKEN }, { fork: 'stranger' });
  const done = await act(hosted, WORKFLOW, { event: eventOf(pull, hosted.github, 'opened') });
  assert.deepEqual([done.code, done.requests, hosted.github.requests], [0, [], []], done.log);
  assert.match(done.log, /Skipped, since a fork/);
  assert.doesNotMatch(done.log, /actions\/checkout/);
});
