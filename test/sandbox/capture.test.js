import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { Capture, clip } from '../../src/sandbox/capture.ts';

const FAILURE = 'not ok 7 - adds every item\n  expected: 168\n  actual: 28\n';
const SEEDED = { seed: 1, numRuns: 100 };

function captured(text, size = 65_536) {
  const capture = new Capture();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) capture.write(bytes.subarray(at, at + size));
  return capture.text();
}

test('short output is kept as it is, however its bytes are split', async () => {
  const texts = fc.string({ unit: 'grapheme', maxLength: 200 });
  await fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 1, max: 9 }),
      (text, size) => captured(text, size) === text && clip(text) === text,
    ),
    SEEDED,
  );
});

for (const [name, noise] of Object.entries({
  'plain lines': '0123456789\n',
  'one endless line': 'x',
  'errors that a log repeats': 'Error: retrying request 12\n',
  'failures that repeat': 'FAIL flaky probe 3\n',
})) {
  test(`a failure in the middle of ${name} survives capture and clipping`, () => {
    const half = noise.repeat(4_000_000 / noise.length);
    const text = captured(`first\n${half}\n${FAILURE}${half}\nlast\n`);
    assert.ok(text.length < 260_000);
    const clipped = clip(text);
    for (const part of ['first\n', FAILURE, 'last\n', 'characters cut']) assert.ok(clipped.includes(part), part);
  });
}

test('a failure is found wherever it falls among the chunks', async () => {
  const lines = fc.integer({ min: 0, max: 60_000 });
  const property = fc.property(lines, fc.integer({ min: 1000, max: 70_000 }), (count, size) =>
    captured(`${'some line\n'.repeat(count)}${FAILURE}${'some line\n'.repeat(60_000 - count)}`, size).includes(FAILURE),
  );
  await fc.assert(property, SEEDED);
});

test('capture cuts between lines, so a secret is whole or absent', () => {
  const line = 'token=0123456789abcdef0123456789abcdef';
  const lines = captured(`${line}\n`.repeat(20_000) + FAILURE + `${line}\n`.repeat(20_000)).split('\n');
  assert.deepEqual(
    lines.filter((each) => /token|abc|789/.test(each) && each !== line && !each.includes('cut')),
    [],
  );
});

test('clipped text is never over its limit', async () => {
  const parts = fc.array(
    fc.tuple(fc.constantFrom('\n', ' ', 'x', 'FAIL ', 'Error', '✖', 'ok\n', FAILURE), fc.nat(400)),
  );
  const property = fc.property(parts, fc.nat(5000), (list, limit) => {
    const text = list.map(([part, count]) => part.repeat(count)).join('');
    return clip(text, limit).length <= limit;
  });
  await fc.assert(property, { ...SEEDED, numRuns: 500 });
});
