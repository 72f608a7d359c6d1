// Each reader gets generated reports whose results are known, the same reports cut short, and garbage.
import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { recordReader } from '../../src/ecosystems/formats/records.ts';
import { cargoReader } from '../../src/ecosystems/rust/cargo.ts';
import { goReader } from '../../src/ecosystems/go/go-test.ts';
import { readJunit } from '../../src/ecosystems/formats/junit.ts';
import { readMochaJson } from '../../src/ecosystems/node/mocha-json.ts';
import { readTap } from '../../src/ecosystems/formats/tap.ts';
import { Tally } from '../../src/ecosystems/tally.ts';

const SEEDED = { seed: 1, numRuns: 60 };
const json = (...records) => records.flat().map((record) => JSON.stringify(record));
const byLine = (open) => (text, tally) => {
  const reader = open(tally, '');
  for (const line of text.split('\n')) reader.line(line);
  reader.end();
};

/** `write` gives a report's lines: one to open it, any number, and one to close it. */
const FORMATS = {
  records: {
    read: byLine(recordReader),
    write: (tests) =>
      json(
        { pid: 1, begin: 'mocha' },
        tests.map(([name, status]) => ({ pid: 1, path: [name], name, status })),
        { pid: 1, end: true },
      ),
  },
  go: {
    read: byLine(goReader),
    write: (tests) =>
      json(
        { Action: 'start', Package: 'p' },
        ...tests.flatMap(([Test, status]) =>
          ['run', status.slice(0, 4)].map((Action) => ({ Action, Package: 'p', Test })),
        ),
        { Action: 'pass', Package: 'p' },
      ),
  },
  cargo: {
    read: byLine(cargoReader),
    write(tests) {
      const count = (wanted) => tests.filter(([, status]) => status === wanted).length;
      const words = { passed: 'ok', failed: 'FAILED', skipped: 'ignored, for now' };
      const lines = tests.map(([name, status], index) => `test ${name}${index}_ ... ${words[status]}`);
      return [
        `running ${tests.length} tests`,
        ...lines,
        `test result: ok. ${count('passed')} passed; ${count('failed')} failed;`,
      ];
    },
  },
  tap: {
    read: readTap,
    write: (tests) => [
      'TAP version 13',
      ...tests.map(
        ([name, status], index) =>
          `${status === 'failed' ? 'not ok' : 'ok'} ${index + 1} ${name}${status === 'skipped' ? ' # SKIP' : ''}`,
      ),
      `1..${tests.length}`,
    ],
  },
  junit: {
    read: (text, tally) => readJunit(text, 'report.xml', (found) => tally.add(found)),
    write(tests) {
      const children = { passed: '<flakyFailure/>', failed: '<error>\x1b[31m&lt;</error>', skipped: '<skipped/>' };
      return [
        '<testsuite tests="999">',
        ...tests.map(([name, status]) => `<testcase name="${name}">${children[status]}</testcase>`),
        '</testsuite>',
      ];
    },
  },
};

async function read(format, lines) {
  const tally = new Tally('/project', '.');
  await FORMATS[format].read(`${[lines].flat().join('\n')}\n`, tally);
  return tally.tests;
}

const results = fc.array(
  fc.tuple(fc.constantFrom('a', 'b', 'ü', 'constructor', '__proto__'), fc.constantFrom('passed', 'failed', 'skipped')),
  { minLength: 1 },
);

for (const [format, { write }] of Object.entries(FORMATS)) {
  test(`${format}: every result is read, under an id of its own`, async () => {
    const property = fc.property(results, async (tests) => {
      const found = await read(format, write(tests));
      assert.deepEqual(
        found.map(({ status }) => status),
        tests.map(([, status]) => status),
      );
      assert.equal(new Set(found.map(({ id }) => id)).size, tests.length);
    });
    await fc.assert(property, SEEDED);
  });

  test(`${format}: a report that is cut short is never green`, async () => {
    const property = fc.property(results, fc.nat(), async (tests, cut) => {
      const lines = write(tests.map(([name]) => [name, 'passed']));
      return (await read(format, lines.slice(0, 1 + (cut % (lines.length - 1))))).some(
        ({ status }) => status === 'failed',
      );
    });
    await fc.assert(property, SEEDED);
  });

  test(`${format}: garbage among its lines gives well-formed results`, async () => {
    const keys = fc.constantFrom(
      'begin',
      'path',
      'name',
      'file',
      'line',
      'idle',
      'message',
      'Test',
      'Output',
      'Module',
    );
    const base = { pid: 1, status: 'failed', path: ['x'], Package: 'p', Action: 'fail' };
    const record = fc.dictionary(keys, fc.jsonValue()).map((fields) => JSON.stringify({ ...base, ...fields }));
    const property = fc.property(
      results,
      fc.array(fc.tuple(fc.nat(), fc.oneof(fc.string(), record))),
      async (tests, garbage) => {
        const lines = write(tests);
        for (const [at, line] of garbage) lines.splice(at % lines.length, 0, line);
        return (await read(format, lines)).every(({ name, path }) =>
          [name, ...path].every((part) => typeof part === 'string'),
        );
      },
    );
    await fc.assert(property, SEEDED);
  });

  test(`${format}: 20,000 tests`, async () => {
    assert.equal((await read(format, write(Array(20_000).fill(['a', 'passed'])))).length, 20_000);
  });
}

test("Mocha's JSON: a failed hook stands for its file, and half a report is a failure", () => {
  const entry = (title, err = {}) => ({ title, fullTitle: `sum ${title}`, file: '/project/a.js', err });
  const failures = [entry('adds', { stack: '1 is not 2' }), entry('"before all" hook')];
  const report = JSON.stringify({ passes: [entry('is empty')], failures, pending: [entry('later')] });
  const found = (text) => {
    const tally = new Tally('/project', '.');
    readMochaJson(text, 'report.json', (finding) => tally.add(finding));
    return tally.tests.map(({ status, id, message = '' }) => `${status} ${id} ${message}`.trim());
  };
  assert.deepEqual(found(report), [
    'passed mocha > a.js > sum is empty',
    'failed mocha > a.js > sum adds 1 is not 2',
    'failed mocha > a.js (as a whole)',
    'skipped mocha > a.js > sum later',
  ]);
  assert.deepEqual(found(report.slice(0, -1)), ['failed mocha (as a whole)']);
});

test('junit: a failing todo is skipped, and an error outside any case is a failure', async () => {
  const xml =
    '<testsuites><testcase name="a"><failure/><skipped type="todo"/></testcase><testsuite name="s"><error>no load</error></testsuite></testsuites>';
  assert.deepEqual(
    (await read('junit', xml)).map(({ name, status }) => `${name} ${status}`),
    ['a skipped', 's failed'],
  );
});

test('junit: entities are not expanded, and endless nesting is refused', async () => {
  const [found] = await read(
    'junit',
    '<!DOCTYPE a [<!ENTITY x "grown">]><testsuite><testcase name="&x;"/></testsuite>',
  );
  assert.doesNotMatch(found.name, /grown/);
  await assert.rejects(read('junit', '<a>'.repeat(1000)), /too large/);
});

test('tap: subtests, todo and a bail-out', async () => {
  const lines = [
    'TAP version 14',
    '# Subtest: f',
    '    ok 1 - a',
    '    not ok 2 - b # TODO',
    '    1..2',
    'ok 1 - f',
    'Bail out! no database',
  ];
  const found = await read('tap', lines);
  assert.deepEqual(
    found.map(({ name, status }) => `${name} ${status}`),
    ['f > a passed', 'f > b skipped', 'The TAP stream did not finish failed'],
  );
});

test('more tests than the limit are refused', async () => {
  await assert.rejects(
    read('records', FORMATS.records.write(Array(200_001).fill(['a', 'passed']))),
    /over 200000 tests/,
  );
});
