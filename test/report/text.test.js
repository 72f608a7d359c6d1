import assert from 'node:assert/strict';
import test from 'node:test';
import { diffLines } from '../../src/report/diff-lines.ts';
import { dollars, elapsed } from '../../src/report/figures.ts';
import { wholeRequest } from '../../src/report/step-details.ts';
import { shellWord, visible } from '../../src/report/text.ts';

test('invisible characters are spelt out', () => {
  assert.equal(visible('a\x1b[2K\rb\u202e\u200b\u{e0041}\ud800'), 'a\\x1b[2K\\rb\\u{202e}\\u{200b}\\u{e0041}\\u{d800}');
  assert.equal(visible('1\ufe0f\ufe0f'), '1\ufe0f\\u{fe0f}');
});

test('ordinary text in any script is left alone', () => {
  const text = 'prøject\t合计 עברית ⚠️ 👩🏽‍💻\n';
  assert.equal(visible(text), text);
  assert.equal(visible('a\r\nb'), 'a\nb');
});

test('a path in a suggested command is one word, and no option', () => {
  assert.deepEqual(['out/job', 'my out/$(x)', "it's", '-out/job'].map(shellWord), [
    'out/job',
    "'my out/$(x)'",
    "'it'\\''s'",
    './-out/job',
  ]);
});

test('figures round into the next unit', () => {
  assert.deepEqual([999.7, 59_990, 3_599_900].map(elapsed), ['1.0 s', '1 min 0 s', '1 h 0 min']);
  assert.deepEqual([0, 0.00001, 0.0123, 2, null].map(dollars), [
    '$0.00',
    '<$0.0001',
    '$0.0123',
    '$2.00',
    'price unknown',
  ]);
});

test('a changed line that looks like a header is still a change', () => {
  const lines = diffLines('diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -7 +9 @@\n--- old\n+++ new\n');
  assert.deepEqual(lines.slice(-2), [
    { kind: 'removed', text: '--- old', before: 7 },
    { kind: 'added', text: '+++ new', after: 9 },
  ]);
});

test('a request is put together from those that it continues', () => {
  const request = (id, texts, more) => ({
    type: 'request',
    id,
    messages: texts.map((text) => ({ role: 'user', text })),
    ...more,
  });
  const events = [
    request(1, ['a'], { system: 'mend' }),
    request(2, ['judge this'], { system: 'judge' }),
    request(3, ['b', 'c'], { continues: { request: 1, kept: 1 } }),
    request(4, ['trimmed', 'd'], { continues: { request: 3, kept: 2 } }),
  ];
  const { system, messages, continues } = wholeRequest(events[3], events);
  assert.deepEqual(
    [system, messages.map(({ text }) => text), continues],
    ['mend', ['a', 'b', 'trimmed', 'd'], undefined],
  );
});
