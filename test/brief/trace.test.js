import assert from 'node:assert/strict';
import test from 'node:test';
import { sampleOf } from '../../src/suite/trace.ts';
import { briefOf, commit, failed, folder, shownIn, write } from './support.js';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const step = (n) => `function step${n}(a) {\n${'  if (a) a = a * 2 + 1000000;\n'.repeat(60)}  return a;\n}\n`;
const LINES = 63;
const FILES = {
  'src/steps.js': many(40, step).join(''),
  'plugins/late.js': 'export function late() {\n  return 2;\n}\n',
  'test/a.test.js': "import { run } from '../src/steps.js';\ntest('runs', () => run());\n",
};
const tests = [failed('node:test > test/a.test.js > runs', { file: 'test/a.test.js', line: 2 })];
const ran = (count, ...steps) => new Map(steps.map((n) => [n * LINES + 30, count]));

test('shows whole the functions that only the failing tests ran, even where no import leads', async () => {
  const failing = new Map([
    ['src/steps.js', ran(1, ...many(30, (n) => n))],
    ['plugins/late.js', new Map([[2, 1]])],
    ['.env', new Map([[1, 1]])],
  ]);
  const passing = new Map([['src/steps.js', ran(150, ...many(29, (n) => n))]]);
  const trace = () => ({ failing, passing });
  const brief = await briefOf(folder({ ...FILES, '.env': 'A=SECRET' }), { tests, trace });
  assert.ok(brief.includes(step(29).trim()) && shownIn(brief).includes('plugins/late.js'), brief);
  assert.doesNotMatch(brief, /function step3\d|SECRET/);
  assert.equal(brief.match(/^function step/gm).length, brief.match(/^ {2}return a;/gm).length);
  assert.ok(brief.length < 16_000);
});

test('a trace that counted nothing leaves the brief as it was', async () => {
  const dir = folder(FILES);
  const trace = () => ({ failing: new Map(), passing: new Map() });
  assert.equal(await briefOf(dir, { tests, trace }), await briefOf(dir, { tests }));
});

test('nothing is traced for a small project or a small change', async () => {
  const trace = () => assert.fail('traced');
  await briefOf(folder({ ...FILES, 'src/steps.js': step(0) }), { tests, trace });
  const dir = folder(FILES);
  commit(dir);
  await assert.rejects(briefOf(dir, { tests, trace }), /traced/);
  write(dir, { 'src/steps.js': FILES['src/steps.js'].replace('step7(a)', 'step7(a, b)') });
  assert.match(await briefOf(dir, { tests, trace }), /^function step7\(a, b\)/m);
});

test('the sample has the innermost tests, and fewer passing ones from a slow suite', () => {
  const go = (status, ...path) => ({ status, path: ['go', 'pkg', ...path] });
  const all = [go('failed', 'TestA'), go('failed', 'TestA', 'one'), ...many(500, (n) => go('passed', `Test${n}`))];
  const { failing, passing } = sampleOf({ tests: all, ms: 100 });
  assert.deepEqual([failing, passing.length], [[all[1]], 150]);
  const apart = { status: 'passed', path: ['go', 'other', 'TestB'] };
  assert.deepEqual(sampleOf({ tests: [all[1], all[2], apart], ms: 100 }).passing, [all[2]]);
  assert.ok(sampleOf({ tests: all, ms: 60_000 }).passing.length < 20);
  assert.equal(sampleOf({ tests: [{ ...go('failed', 'TestA'), message: 'panic: no' }], ms: 100 }), undefined);
});
