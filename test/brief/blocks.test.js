import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { blocksOf } from '../../src/brief/blocks.ts';
import { declarationOn } from '../../src/brief/declaration.ts';

test('blocks cover any text exactly, in order', async () => {
  const code = fc.constantFrom('', '}', 'class A {', 'def f():', '// why', '@mark', 'x = 1', 'y'.repeat(700), 'else');
  const line = fc.tuple(fc.nat(6), code).map(([depth, text]) => ' '.repeat(depth) + text);
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 120, size: 'max' }), (lines) => {
    const blocks = blocksOf('a', `${lines.join('\n')}\n`);
    assert.equal(blocks.map(({ text }) => text).join('\n'), lines.join('\n'));
    blocks.forEach((block, index) => assert.equal(block.first, (blocks[index - 1]?.last ?? 0) + 1));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a method keeps its comment and annotation, and knows its class', () => {
  const blocks = blocksOf(
    'A.java',
    'class A {\n  int one() {\n    return 1;\n  }\n\n  /** Two. */\n  @Mark\n  int two() {}\n}\n',
  );
  const two = blocks.find(({ name }) => name === 'two');
  assert.deepEqual([two.first, two.parent.name], [6, 'A']);
});

test('declarations are recognised across languages', () => {
  const lines = {
    'export default async function* walk(a) {': 'function walk',
    'const sum = (a, b): number => a + b;': 'function sum',
    'Router.prototype.find = function find (a) {': 'function find',
    '  async #load(path: string): Promise<void> {': 'function load',
    'export const LIMIT: number = 3;': 'value LIMIT',
    "  t.test('it\\'s empty', (st) => {": "test it's empty",
    '    async def fetch(self, url):': 'function fetch',
    'func (v *Version) Compare(o *Version) int {': 'function Compare',
    'pub(crate) const fn len<T>(&self) -> usize {': 'function len',
    "impl<'a> fmt::Display for Node<'a> {": 'type Node',
    '  public static <T> List<T> copy(final T[] from) throws IOException {': 'function copy',
    '  private static final int MAX = 3;': 'value MAX',
    'static char *name_of(int id)': 'function name_of',
    '  if (ready) {': undefined,
    '  return sum(a);': undefined,
    '  check(a, b);': undefined,
  };
  for (const [line, expected] of Object.entries(lines)) {
    const found = declarationOn(line);
    assert.equal(found && `${found.kind} ${found.name}`, expected, line);
  }
});

test('neither a string that is laid out freely nor a long annotation splits a function', () => {
  const lines = [
    'def one():',
    '    sql = """',
    'SELECT 1',
    '"""',
    '    return sql',
    '@cases(',
    '    [1],',
    ')',
    'def two(n):',
    '    pass',
  ];
  const blocks = blocksOf('a.py', lines.join('\n'));
  assert.deepEqual(
    blocks.map(({ name, first, last }) => [name, first, last]),
    [
      ['one', 1, 5],
      ['two', 6, 10],
    ],
  );
});

test('a long attribute belongs to the function below it, and a label to the function around it', () => {
  const spans = (text) => blocksOf('a', text).map(({ name, first, last }) => [name, first, last]);
  const rust = 'fn one() {}\n/// Two.\n#[cfg(any(\n    unix,\n))]\nfn two() {}\n';
  assert.deepEqual(spans(rust), [
    ['one', 1, 1],
    ['two', 2, 6],
  ]);
  assert.deepEqual(spans('func one() {\nretry:\n\tgoto retry\n}\n'), [['one', 1, 4]]);
});
