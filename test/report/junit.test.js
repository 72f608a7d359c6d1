import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { junitXml } from '../../src/report/junit.ts';
import { VERDICTS } from '../../src/transcript/verdict.ts';
import { anyResult, fixed, result, saying, summaryOf } from './results.js';

/** Throws unless the report, as it would be read from a file, is well-formed. */
function parse(tasks, run) {
  const open = [{ children: [] }];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { tag: name, ...attributes, children: [], text: '' };
    open.at(-1).children.push(element);
    open.push(element);
  });
  parser.on('cdata', (text) => (open.at(-1).text += text));
  parser.on('closetag', () => open.pop());
  parser.write(Buffer.from([...junitXml(summaryOf(tasks, run), 'out')].join('')).toString()).close();
  return open[0].children[0];
}

const cases = (suite) => suite.children.filter(({ tag }) => tag === 'testcase');
const outcome = ({ children }) =>
  children
    .map(({ tag }) => tag)
    .filter((tag) => tag !== 'system-out')
    .join() || 'pass';

test('is well-formed for any text, and its totals are those of its cases', async () => {
  const holds = (tasks) => {
    const root = parse(tasks);
    const outcomes = root.children.flatMap(cases).map(outcome);
    const count = (wanted) => String(outcomes.filter((found) => found === wanted).length);
    assert.deepEqual(
      [root.tests, root.failures, root.errors],
      [String(tasks.length * 2), count('failure'), count('error')],
    );
  };
  await fc.assert(fc.property(fc.array(anyResult, { maxLength: 2 }), holds), { seed: 8, numRuns: 300 });
});

test('each verdict has its outcome', () => {
  const { children } = parse(VERDICTS.map((verdict) => result(verdict, verdict)));
  assert.deepEqual(Object.fromEntries(children.map((suite) => [suite.name, outcome(cases(suite)[0])])), {
    ...{ passed: 'pass', fixed: 'pass', flaky: 'pass', skipped: 'skipped', error: 'error', cancelled: 'error' },
    ...{
      proposed: 'failure',
      partial: 'failure',
      'not-fixed': 'failure',
      rejected: 'failure',
      blocked: 'failure',
      'needs-human': 'failure',
    },
  });
});

test('a test passes only on a verified patch', () => {
  const { children } = parse(['fixed', 'partial', 'rejected'].map((verdict) => fixed(verdict, { verdict })));
  assert.deepEqual(
    children.map((suite) => outcome(cases(suite)[1])),
    ['pass', 'pass', 'failure'],
  );
});

test('no two cases of a task share a name, and a dot in its name makes no package', () => {
  const failures = ['a', 'a', 'a (2)', 'verdict', ''].map((name) => ({
    name,
    message: '',
    before: 'failed',
    after: null,
  }));
  const all = cases(parse([result('api.v2', 'not-fixed', { failures })]).children[0]);
  assert.equal(new Set(all.map(({ name }) => name)).size, 6);
  assert.equal(all[0].classname, 'agent-run.api_v2');
});

test('shows terminal codes, keeps other scripts, and attaches no file on the say of a test', () => {
  const [verdict] = cases(parse([saying('\x1b[31m合计 [[ATTACHMENT|/notes.txt]]')]).children[0]);
  assert.match(verdict.children[0].text, /\\x1b\[31m合计/);
  assert.doesNotMatch(verdict.children[0].text, /\[\[ATTACHMENT\|/);
});

test('a replay says so', () => {
  const [verdict] = cases(parse([fixed('job')], { replay: 'a scripted recording' }).children[0]);
  assert.match(verdict.children[0].text, /This is a replay.*a scripted recording/);
});
