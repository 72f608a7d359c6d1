import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import * as fc from 'fast-check';
import { UsageError } from '../../src/task/errors.ts';
import { readResults, readTranscript } from '../../src/transcript/read.ts';
import { DENIAL, eventsOf, fixed, folder, logOf, summaryOf } from '../report/results.js';

const task = fixed('job', { denials: [DENIAL], reason: '合计' });
const events = eventsOf(task, summaryOf([task]).run);
const transcript = JSON.stringify({ version: 1, task: events[0].task, result: task, events });
const open = async (name, content) => readTranscript(`${folder({ [name]: content })}/${name}`);
const refusal = (message) => (error) => error instanceof UsageError && message.test(error.message);

test('a log cut at any byte gives its whole events, and is never green', async () => {
  const log = Buffer.from(logOf(events));
  const holds = async (length) => {
    const kept = log.subarray(0, length);
    const { events: found, result } = await open('events.jsonl', kept);
    assert.equal(found.length, kept.toString().split('\n').length - (log[length] === 10 ? 0 : 1));
    assert.equal(result.verdict, 'error');
  };
  await fc.assert(fc.property(fc.integer({ min: log.indexOf(10), max: log.length - 2 }), holds), { seed: 8 });
});

test('a killed task still has its spend, its denials and its last step', async () => {
  const { result } = await open('events.jsonl', logOf(events.slice(0, -1)));
  assert.deepEqual([result.usage, result.denials, result.tests.before], [task.usage, [DENIAL], task.tests.before]);
  assert.match(result.reason, /killed.*last step: request 2, to gemini/);
});

test('any damage gives a transcript or a usage error, and nothing else', async () => {
  const holds = async ([name, text], at, length, put) => {
    const from = at % text.length;
    await open(name, text.slice(0, from) + put + text.slice(from + length)).catch((error) =>
      assert.ok(error instanceof UsageError, error),
    );
  };
  const file = fc.constantFrom(['transcript.json', transcript], ['events.jsonl', logOf(events)]);
  const put = fc.constantFrom('', '"', '\\', '\n', 'null', '[', '}', '-1e999', '\0');
  await fc.assert(fc.property(file, fc.nat(), fc.nat(20), put, holds), { seed: 8, numRuns: 200 });
});

test('a byte order mark and CRLF change nothing', async () => {
  assert.deepEqual((await open('events.jsonl', `\ufeff${logOf(events).replaceAll('\n', '\r\n')}`)).result, task);
  assert.deepEqual((await open('transcript.json', `\ufeff${transcript}`)).result, task);
});

for (const [what, name, content, message] of [
  ['a newer transcript', 'transcript.json', '{"version":2}', /version 2.*newer agent-run/],
  ['a newer log', 'events.jsonl', '{"type":"start","version":2}\n', /version 2.*newer agent-run/],
  ['half a transcript', 'transcript.json', transcript.slice(0, 500), /transcript\.json is damaged/],
  ['a wrong field', 'transcript.json', transcript.replace('"fixed"', '"great"'), /at result\.verdict/],
  ['a bad line within a log', 'events.jsonl', logOf(events).replace('"phase"', '"phase'), /events\.jsonl:2 is damaged/],
  ['an empty log', 'events.jsonl', '', /start event/],
  ['deep nesting', 'transcript.json', '['.repeat(1e6), /limit of 200/],
  ['millions of values', 'transcript.json', `[${'0,'.repeat(3e6)}0]`, /limit of 2000000 values/],
]) {
  test(`${what} is refused with its cause`, () => assert.rejects(open(name, content), refusal(message)));
}

test('a huge file, a missing one and a folder without results are refused', async () => {
  const dir = folder({ 'huge.json': '' });
  fs.truncateSync(`${dir}/huge.json`, 2 ** 30);
  assert.throws(() => readTranscript(`${dir}/huge.json`), refusal(/limit of 64 MB/));
  assert.throws(() => readTranscript(`${dir}/absent.json`), refusal(/no such file/));
  assert.throws(() => readResults(dir), refusal(/No results in/));
});
