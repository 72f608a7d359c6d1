// Task files as people save and type them.
import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { formatDuration, parseDuration } from '../../src/task/duration.ts';
import { UsageError } from '../../src/task/errors.ts';
import { resolveTask } from '../../src/task/load.ts';
import { parseRule, ruleFor } from '../../src/task/rule.ts';
import { parseYaml } from '../../src/task/yaml.ts';
import { folder } from '../support/harness.js';
import { load } from './support.js';

const CLEAN = `test: npm test
prompt: |
  Keep the API.
  !git log -1
setup: [npm ci]
network: true
ports: [5432]
permissions: { mode: auto-mode }
limits: { time: 90m, tokens: 1000000, cost: 2.5 }
`;
const SEEDED = { seed: 4, numRuns: 300 };
const meaningOf = async (source) => (await load(source)).map(({ file, root, ...task }) => task);

for (const [name, source] of Object.entries({
  'a BOM': `\ufeff${CLEAN}`,
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  'trailing spaces': CLEAN.replace(/(test|]|true|})\n/g, '$1  \t\n'),
  'document marks': `---\n${CLEAN}---\n`,
  'a string for a list': CLEAN.replace('[npm ci]', 'npm ci').replace('[5432]', '5432'),
  'keys with no value': `${CLEAN}verify:\nenv:\ntools:\n  core:\ntasks:\n`,
  'other cases and words': CLEAN.replace('auto-mode', 'Auto_Mode').replace('true', 'Yes'),
  'other numbers': CLEAN.replace('5432', '"5432"').replace('1000000', '1_000_000').replace('2.5', '2.5E+00'),
  'other times': CLEAN.replace('90m', '1h 30 min'),
  'anchors and merges': `$schema: a\nx-base: &base { time: 1m, cost: 2.5 }\n${CLEAN.replace('limits: {', 'limits: { <<: *base,').replace(', cost: 2.5', '')}`,
})) {
  test(`${name}: the same task`, async () => assert.deepEqual(await meaningOf(source), await meaningOf(CLEAN)));
}

test('text that looks like a number stays as typed', async () => {
  const [task] = await load(
    'test: x\nname: 007\nenv: { A: 3.10, B: 0755, C: 1e3, D: True, E: 8, F: , G: 12345678901234567890 }',
  );
  assert.equal(task.name, '007');
  assert.deepEqual(task.env, { A: '3.10', B: '0755', C: '1e3', D: 'True', E: '8', F: '', G: '12345678901234567890' });
});

test('500 tasks may share an anchor', async () => {
  const tasks = Array.from({ length: 500 }, (_, n) => `  - { <<: *all, name: t${n}, env: *env }\n`);
  assert.equal((await load(`x-env: &env { A: b }\nx-all: &all { test: x }\ntasks:\n${tasks.join('')}`)).length, 500);
});

test('a duration that is written out reads back the same', async () => {
  await fc.assert(
    fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)) === ms),
    SEEDED,
  );
  for (const text of ['', '20', 'm', '-5s', '1h30', '5 months', '1,5h'])
    assert.equal(parseDuration(text), undefined, text);
});

test('the rule made for any words reads back as those words', async () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom('agent', 'web_fecth', 'mcp__a__b', 'mcp__a-b', 'f(x)', "it's", 'a\nb'),
  );
  const roundTrip = (words) => assert.deepEqual(parseRule(ruleFor(words)).words, words);
  await fc.assert(fc.property(fc.array(word, { minLength: 1, maxLength: 3 }), roundTrip), SEEDED);
});

test('no text makes the YAML reader throw', async () => {
  const piece = fc.constantFrom(...'a,: ,- ,\n,  ,[,],{,},&a ,*a,<<,!,|,",#,---,? ,1.0,\t,%'.split(','), ',');
  const answers = (pieces) => {
    const { data, errors } = parseYaml(pieces.join(''));
    return data !== undefined || errors.length > 0;
  };
  await fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), answers), { ...SEEDED, numRuns: 1000 });
});

test('any value under any key is a task or a UsageError', async () => {
  const options = { cwd: folder(), env: {}, flags: {} };
  const { file, root, ...known } = await resolveTask({ test: 'x' }, options);
  const fields = fc.dictionary(fc.constantFrom(...Object.keys(known)), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const answers = (more) =>
    resolveTask({ test: 'x', ...more }, options).then(Boolean, (error) => error instanceof UsageError);
  await fc.assert(fc.property(fields, answers), SEEDED);
});
