// `show` and `report`, through the built command.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import test from 'node:test';
import { BROKEN, cli, expect, FIX, PROBE, project, run, until } from '../support/harness.js';
import { DENIAL, fixed, folder, read, result, resultsFolder } from './results.js';

const out = await resultsFolder([fixed('sum'), result('gen', 'blocked', { denials: [DENIAL] })], {
  text: 'line one\nline two',
});

test('show prints a task, and with --full all that was sent and seen', async () => {
  const [short, full] = await Promise.all([
    cli(['show', `${out}/sum`]),
    cli(['show', `${out}/sum/transcript.json`, '--full']),
  ]);
  assert.match(short.stdout, /^sum {2}fixed\n[^]*^\+ {2}for \(let i = 0[^]*failed → passed {2}adds every item/m);
  assert.doesNotMatch(short.stdout, /You mend code/);
  assert.match(full.stdout, /│ You mend code\.[^]*│ line two/);
});

test('show prints a folder, and with --denied only its denials', async () => {
  const [all, denied] = await Promise.all([cli(['show', out]), cli(['show', out, '--denied'])]);
  assert.match(all.stdout, /^Needs you \(1\)[^]*^Ready to merge \(1\)/m);
  assert.match(denied.stdout, /^gen {2}blocked, 1 denied call\n.*classifier: unsure[^]*allow: \["npx codegen"\]/);
  assert.doesNotMatch(denied.stdout, /sum/);
});

test('show ends quietly when its reader does', async () => {
  const long = await resultsFolder([fixed('sum')], { text: 'a line\n'.repeat(5000) });
  const script = 'set -o pipefail; "$0" dist/agent-run.js show --full "$1" | head -1';
  assert.equal(execFileSync('bash', ['-c', script, process.execPath, long], { encoding: 'utf8' }), 'sum  fixed\n');
});

test('a damaged file is exit 2, with no stack trace', async () => {
  const done = await cli(['show', `${folder({ 'transcript.json': '{"version":1,' })}/transcript.json`]);
  assert.equal(done.code, 2);
  assert.match(done.stderr, /^[^\n]*transcript\.json is damaged[^\n]*\n$/);
});

test('a killed run is reported in place, despite the lock that it left', async () => {
  const during = async (child, model) => {
    await until(() => model.requests.length === 3);
    child.kill('SIGKILL');
  };
  const killed = await run({ turns: [PROBE], judge: 'deny', fault: ({ number }) => number === 2 && 'hang', during });
  const merged = await cli(['report', killed.out, '--out', killed.out, '--json']);
  const [task] = JSON.parse(merged.stdout).tasks;
  assert.deepEqual([merged.code, task.verdict, task.denials.length, task.usage.requests], [3, 'error', 1, 2]);
  assert.equal(merged.stdout, read(killed.out, 'summary.json'));
});

test('a secret beside the changed line is in no report', async () => {
  const secret = 'correct-horse-battery-staple';
  const dir = project({ 'src/sum.js': BROKEN.replace('let total = 0;', `let total = 0; // ${secret}`) });
  const done = await run({ dir, task: { passEnv: ['PASSWORD'] }, env: { PASSWORD: secret }, turns: [FIX] });
  expect(done, 'fixed');
  for (const name of ['summary.md', 'report.html']) {
    assert.match(read(done.out, name), /let i = 0/);
    assert.ok(!read(done.out, name).includes(secret), name);
  }
});
