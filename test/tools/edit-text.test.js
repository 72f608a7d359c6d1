import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { editText } from '../../src/tools/files/edit-text.ts';
import { decode } from '../../src/tools/files/encoding.ts';
import { overwrite } from '../../src/tools/files/lines.ts';

const edit = (text, old, fresh, multiple = false) => editText(text, old, fresh, multiple, String).text;
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 20270102, numRuns: 300 });

for (const [name, text, old, fresh, expected] of [
  ['part of a line', 'a = 1;\n', '1', '2', 'a = 2;\n'],
  ['replacement patterns stay text', 'x\n', 'x', "$& $1 $$ $` $'", "$& $1 $$ $` $'\n"],
  ['CRLF', 'a\r\nb\r\nc\r\n', 'a\nb', 'a\nB\nB2', 'a\r\nB\r\nB2\r\nc\r\n'],
  ['CRLF from the model, LF in the file', 'a\nb\n', 'a\r\nb', 'a\r\nc', 'a\nc\n'],
  ['mixed endings', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\r\nB\nc\r\nd\n'],
  ['a match that starts at a CRLF', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['trailing space in the file', 'a  \nb\t\nc\n', 'a\nb\nc', 'a\nb\nC', 'a  \nb\t\nC\n'],
  ['trailing space from the model', 'a\nb\n', 'b ', 'c', 'a\nc\n'],
  [
    'too little indentation',
    '    if (a) {\n      b;\n    }\n',
    'if (a) {\n  b;\n}',
    'if (a) {\n  c;\n\n  d;\n}',
    '    if (a) {\n      c;\n\n      d;\n    }\n',
  ],
  ['too much indentation', 'a:\n\tb\nz\n', '\ta:\n\t\tb\n', '\ta:\n\t\tc\n', 'a:\n\tc\nz\n'],
  ['the next line keeps its indentation', '  a\n  b\n  z\n', 'a\nb\n', 'a\nc\n', '  a\n  c\n  z\n'],
  ['an exact match beats a loose one', 'a \nb\na\nb\n', 'a\nb', 'c', 'a \nb\nc\n'],
  ['an empty file', '', '', 'a\n', 'a\n'],
]) {
  test(`edit: ${name}`, () => assert.equal(edit(text, old, fresh), expected));
}

for (const [name, text, old, message] of [
  ['a near miss', 'x\nif (i <= n) go();\ny\n', 'if (i < n) go();', /not found[^]*if \(i <= n\) go\(\);/],
  ['an uneven shift', 'if a:\n    b\n    c\n', 'if a:\n    b\nc', /not found/],
  ['a word that only starts the same', '  ab\n', 'a ', /not found/],
  ['tabs for spaces', '\ta\n\tb\n', '  a\n  b', /nearest lines are:\n\ta\n\tb/],
  ['two matches', 'a\nb\na\n', 'a', /2 times, at lines 1, 3.*allow_multiple/],
  ['overlapping matches', 'aaa', 'aa', /2 times/],
  ['an empty old_string', 'a', '', /write_file/],
  ['endless matches', 'a'.repeat(20_000), 'a', /over 10000 times/],
]) {
  test(`refused: ${name}`, () => assert.throws(() => edit(text, old, 'new'), message));
}

test('allow_multiple changes each match, at its own indentation', () => {
  assert.equal(edit('  a\n  b\n\ta\n\tb\n', 'a\nb', 'a\nc', true), '  a\n  c\n\ta\n\tc\n');
  assert.equal(edit('aaaaa', 'aa', 'b', true), 'bba');
});

test('a miss in megabytes of spaces or of like lines ends', () => {
  assert.throws(() => edit(`x${' '.repeat(2e6)}y`, 'x\ny', 'z'), /not found/);
  assert.throws(() => edit('  a\n'.repeat(100_000), `${'a\n'.repeat(50)}b`, 'z'), /not found/);
});

const word = fc.string({ unit: fc.constantFrom(...'ab<=$&\\(é😀'), maxLength: 6 });
const space = fc.constantFrom('', ' ', '  ', '\t');
const line = fc.record({ indent: space, word, trailing: space, ending: fc.constantFrom('\n', '\r\n') });
/** Numbered lines, so that each stretch of them is unique. */
const lines = fc
  .array(line, { minLength: 1, maxLength: 10 })
  .map((all) => all.map((each, index) => ({ ...each, word: `#${index}#${each.word};` })));
const render = (all, shift = '') => all.map((l) => shift + l.indent + l.word + l.trailing + l.ending).join('');

test('property: however the model mangles space and endings, one line changes and every other byte stays', async () => {
  await holds(lines, fc.nat(), fc.nat(), fc.nat(), space, fc.boolean(), (all, a, b, c, shift, trims) => {
    const [from, target, to] = [a, b, c].map((n) => n % all.length).sort((x, y) => x - y);
    const changed = all.with(target, { ...all[target], word: 'changed' });
    const seen = (some) =>
      some
        .slice(from, to + 1)
        .map((l) => l.indent + l.word + (trims ? '' : l.trailing))
        .join('\n');
    const result = edit(render(all, shift), seen(all), seen(changed));
    const withoutItsSpace = (text) => text.replace(/changed[ \t]*/, 'changed');
    assert.equal(withoutItsSpace(result), withoutItsSpace(render(changed, shift)));
  });
});

test('property: only space is ever forgiven', async () => {
  const noisy = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\t', '\n', '\r\n'), maxLength: 12 });
  const squeeze = (text) => text.replace(/\s/g, '');
  await holds(noisy, noisy, noisy, noisy, (before, middle, after, pad) => {
    const [text, old] = [`${before}<${middle}>${after}`, `<${pad}>`];
    let result;
    try {
      result = edit(text, old, 'X');
    } catch (error) {
      assert.ok(!text.includes(old));
      return void assert.match(error.message, /not found/);
    }
    assert.equal(squeeze(middle), squeeze(pad));
    assert.equal(result, `${before}X${after}`);
  });
});

test('property: writing a file back as it was shown changes nothing', async () => {
  await holds(lines, (all) => assert.equal(overwrite(render(all), render(all).replaceAll('\r\n', '\n')), render(all)));
});

test('property: any bytes that decode also encode to themselves', async () => {
  const bom = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  await holds(bom, fc.uint8Array({ min: 1, maxLength: 20 }), (start, rest) => {
    const bytes = Buffer.from([...start, ...rest]);
    const decoded = decode(bytes);
    assert.deepEqual(decoded.encode(decoded.text), bytes);
  });
});

test('text that the encoding cannot hold is refused', () => {
  assert.throws(() => decode(Buffer.from([0xe9])).encode('€'), /not UTF-8/);
  assert.throws(() => decode(Buffer.from('😀')).encode('\ud83d'), /cannot hold/);
});
