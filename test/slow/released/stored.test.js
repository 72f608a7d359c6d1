// samples/results was written by release 0.1.0, for samples/project.json and a scripted model. Never change either.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { readResults, readTranscript } from '../../../src/transcript/read.ts';
import { cli, folder, read, repository, run } from '../../support/harness.js';

const RESULTS = path.resolve('test/slow/released/samples/results');
const summary = JSON.parse(read(RESULTS, 'summary.json'));
const checkout = () => repository(JSON.parse(read(RESULTS, '../project.json')));

test('results, transcripts and logs open with nothing lost', () => {
  assert.deepEqual(readResults(RESULTS), summary);
  for (const { name } of summary.tasks) {
    const stored = JSON.parse(read(RESULTS, name, 'transcript.json'));
    for (const file of ['transcript.json', 'events.jsonl'])
      assert.deepEqual(readTranscript(path.join(RESULTS, name, file)), stored);
  }
});

test('`report` and `show` give them whole', async () => {
  const out = folder();
  const merged = await cli(['report', RESULTS, '--out', out, '--json']);
  assert.deepEqual(JSON.parse(merged.stdout).tasks, summary.tasks);
  assert.equal(read(out, 'fixed/fix.patch'), read(RESULTS, 'fixed/fix.patch'));
  const { stdout } = await cli(['show', RESULTS, '--full']);
  for (const text of [stdout, read(out, 'summary.md'), read(out, 'junit.xml')])
    for (const part of [/fixed\/fix\.patch/, /the model's claim/, /allow: \["npx codegen"\]/, /28 !== 168/])
      assert.match(text, part);
});

for (const { name, verdict } of summary.tasks) {
  test(`the transcript of "${name}" replays step for step, with no key`, async () => {
    const done = await cli(['replay', `${RESULTS}/${name}/transcript.json`, '--json'], { cwd: checkout() });
    assert.equal(JSON.parse(done.stdout).tasks[0].verdict, verdict, done.stderr);
    assert.match(done.stderr, /matched its recording at every step/);
  });
}

test('as history, its patches are verified again and no model repairs anything', async () => {
  const task = { tasks: [{ name: 'fixed' }, { name: 'reviewed' }] };
  const done = await run({ dir: checkout(), task, args: ['--history', RESULTS] });
  assert.equal(done.asked.length, 0);
  for (const { name, verdict, history } of done.results) {
    assert.deepEqual([verdict, history], ['fixed', 'reverified']);
    assert.equal(read(done.out, name, 'fix.patch'), read(RESULTS, name, 'fix.patch'));
  }
  assert.equal(done.results.length, 2);
});

test('as history, its failures are carried over, unless the task has changed', async () => {
  const night = async (...flags) => {
    const launch = (_, out, options) => cli(['agent-run.yaml', '--history', RESULTS, '--out', out, ...flags], options);
    const { results } = await run({ dir: checkout(), launch });
    return results
      .filter(({ history }) => history === 'carried-over')
      .map(({ verdict, usage }) => [verdict, usage.requests]);
  };
  assert.deepEqual(await night('--shard', '1/2'), [
    ['blocked', 0],
    ['needs-human', 0],
  ]);
  assert.deepEqual(await night('--shard', '1/4', '--check', 'true'), []);
});
