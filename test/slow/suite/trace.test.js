import assert from 'node:assert/strict';
import test from 'node:test';
import { sampleOf, traceTests } from '../../../src/suite/trace.ts';
import { languageProject, RUNNERS, TOOLS, WITH_TOOLS } from '../../support/languages.js';
import { suiteOf } from '../../support/suite.js';

/** In each, both tests run line 2, the passing one runs line 3, and the failing one line 5. */
const SOURCES = {
  js: 'function sum(items) {\n  if (items.length === 0) {\n    return 0;\n  }\n  return 1;\n}\nmodule.exports = { sum };\n',
  py: 'def total(items):\n    if not items:\n        return 0\n\n    return 1\n',
  go: 'package calc; func Sum(items []int) int {\n\tif len(items) == 0 {\n\t\treturn 0\n\t}\n\treturn 1\n}\n',
};

async function traced(t, runner, { command, install, files, fields } = {}) {
  const { source } = RUNNERS[runner];
  const project = languageProject(runner, { [source]: SOURCES[source.split('.').at(-1)], ...files }, install);
  const { run, task, sandboxes } = await suiteOf(t, { ...project, test: command ?? project.test }, fields, WITH_TOOLS);
  return traceTests(sandboxes, task, sampleOf(await run()), t.signal);
}

function assertApart({ failing, passing }, source) {
  const linesIn = (counts) => [2, 3, 5].filter((line) => counts.get(source)?.has(line));
  assert.deepEqual({ failing: linesIn(failing), passing: linesIn(passing) }, { failing: [2, 5], passing: [2, 3] });
}

const COVERING = 'c8@10 nyc@17 mocha@11';
for (const [runner, command, install] of [
  ...['node:test', 'mocha', 'tape', 'jest', 'vitest', 'pytest', 'unittest'].map((runner) => [runner]),
  ['node:test', 'node --test --experimental-test-coverage'],
  ['mocha', 'npx c8 mocha', COVERING],
  ['mocha', 'npx nyc mocha', COVERING],
  ['jest', 'npx jest --coverage'],
  ['jest', 'npx jest --coverage --coverageProvider=v8'],
  ['pytest', `${TOOLS}/python/bin/pytest --cov=calc -n 2`],
  ['go', 'go test -coverpkg ./... -coverprofile ./own.out -covermode=set ./...'],
]) {
  test(`${command ?? runner} tells the lines of the failing test from those of the passing one`, async (t) => {
    assertApart(await traced(t, runner, { command, install }), RUNNERS[runner].source);
  });
}

test('a passing test that hangs when traced is cut short, and the failing lines stay', async (t) => {
  const hang = "test('waits', () => new Promise((end) => setTimeout(end, process.env.AGENT_RUN_TRACE ? 1e7 : 0)));";
  const files = { 'test/sum.test.js': `${RUNNERS['node:test'].files['test/sum.test.js']}\n${hang}` };
  const { failing } = await traced(t, 'node:test', { files });
  assert.ok(failing.get('src/sum.js').has(5));
});

test('a Vitest worker that is slow to end still gives its counts', async (t) => {
  const [name, text] = Object.entries(RUNNERS.vitest.files).find(([file]) => file.includes('.test.'));
  const slow =
    "process.prependOnceListener('SIGTERM', () => { for (const end = Date.now() + 900; Date.now() < end; ); });";
  const { failing } = await traced(t, 'vitest', { files: { [name]: `${text}\n${slow}` } });
  assert.ok(failing.get(RUNNERS.vitest.source).has(5));
});
