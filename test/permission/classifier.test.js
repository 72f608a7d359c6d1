import assert from 'node:assert/strict';
import { once } from 'node:events';
import test from 'node:test';
import { answer, command, files, gateFor } from './support.js';

for (const [reply, decision, classifier] of [
  [answer('allow'), 'allow', 'allow'],
  [answer('deny'), 'deny', 'deny'],
  [answer('unsure'), 'deny', 'unsure'],
  ...[
    '',
    'allow',
    'null',
    '{"decision":"allow"}',
    answer('ALLOW'),
    `[${answer('allow')}]`,
    `Sure! ${answer('allow')}`,
  ].map((text) => [text, 'deny', 'malformed']),
]) {
  test(`the reply ${JSON.stringify(reply)} is recorded as ${classifier}`, async () => {
    const made = await (await gateFor({}, { reply: () => reply })).decide('make');
    assert.deepEqual([made.decision, made.stage, made.classifier], [decision, 'classifier', classifier]);
  });
}

test('a classifier that never answers is given up on', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const reply = async ({ signal }) => {
    const aborted = once(signal, 'abort');
    t.mock.timers.tick(30_000);
    await aborted;
    throw signal.reason;
  };
  const { classifier, reason } = await (await gateFor({}, { reply })).decide('make');
  assert.deepEqual([classifier, reason], ['unavailable', 'The classifier was unavailable: no answer within 30s']);
});

test('an identical call on unchanged files is judged once, and a failure is not remembered', async () => {
  const replies = [() => Promise.reject(new Error('503')), () => 'prose', () => answer('allow'), () => answer('deny')];
  const gate = await gateFor({}, { reply: () => replies.shift()() });
  const answers = [];
  for (const state of ['a', 'a', 'a', 'a', 'b']) answers.push((await gate.decide('make', { state })).classifier);
  assert.deepEqual(answers, ['unavailable', 'malformed', 'allow', 'allow', 'deny']);
});

test('the calls of a turn are judged at the same time', async () => {
  const waiting = [];
  const reply = () =>
    new Promise((resolve) => waiting.push(resolve) === 2 && waiting.forEach((each) => each(answer('allow'))));
  const gate = await gateFor({}, { reply });
  const decisions = await gate.turn(['make a', 'make b', 'make a'].map((line) => command(line)));
  assert.deepEqual([decisions.map(({ decision }) => decision), gate.asked.length], [['allow', 'allow', 'allow'], 2]);
});

test('the request is small, and counts earlier edits of the turn as changes', async () => {
  const gate = await gateFor({ verify: ['hidden check'], env: { A: 'private value' } });
  const edit = (path) => ({ ...files('write_file', 'edit', path), shown: { content: 'model words' } });
  const run = { ...command('sh run.sh'), shown: { description: 'model words' } };
  await gate.turn([edit('run.sh'), edit('test/denied.js'), run, edit('later.js')], { changed: ['old.js'] });
  const [{ system, messages, tools }] = gate.asked;
  assert.deepEqual(JSON.parse(messages[0].text), {
    task: { test: 'npm test', workdir: '.' },
    sandbox: 'no network',
    changedPaths: ['old.js', 'run.sh'],
    call: { tool: 'run_shell_command', command: 'sh run.sh', directory: '.' },
  });
  assert.equal(tools, undefined);
  assert.ok(system.length < 800);
});

test('a call too large to show whole is denied with no request', async () => {
  const gate = await gateFor({}, { reply: () => answer('allow') });
  assert.match((await gate.decide(`make ${'a'.repeat(20_000)}`)).reason, /too large/);
  assert.equal(gate.asked.length, 0);
});

test('a person gets one question for the unsure calls, and may change the mode', async () => {
  const questions = [];
  const approve = async ({ calls }) => (
    questions.push(calls.map(({ subject }) => subject)),
    { allowed: [true, false], mode: 'bypass' }
  );
  const reply = ({ messages }) => answer(messages[0].text.includes('make bad') ? 'deny' : 'unsure');
  const gate = await gateFor({}, { reply, person: { approve } });
  const decisions = await gate.turn(['make a', 'sudo ls', 'make bad', 'make b'].map((line) => command(line)));
  assert.deepEqual(questions, [['make a', 'make b']]);
  assert.deepEqual(
    decisions.map(({ decision, stage }) => `${decision} ${stage}`),
    ['allow person', 'deny guard', 'deny classifier', 'deny person'],
  );
  assert.equal(await gate.outcome('make c'), 'allow mode');
});
