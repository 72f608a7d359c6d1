import { failing, type SuiteRun, type TestCase } from '../suite/suite-run.ts';

export interface Comparison {
  mended: TestCase[];
  stillFailing: TestCase[];
  /** Fails now and did not before, new tests included. */
  broken: TestCase[];
  /** Ran before and is skipped now. */
  skipped: TestCase[];
  missing: TestCase[];
}

type Pairs = Map<TestCase, TestCase>;

const keyOf = (path: string[]): string => path.join('\0');

/**
 * Says what became of each test. One that both runs have is given as it is in `after`, under its id in `before`.
 * One that is gone, and a made-up failure that went away, is given as it was.
 */
export function compareRuns(before: SuiteRun, after: SuiteRun): Comparison {
  const comparison: Comparison = { mended: [], stillFailing: [], broken: [], skipped: [], missing: [] };
  const [earlier, later] = [before.tests ?? [], after.tests ?? []];
  const pairs: Pairs = new Map();
  pairWithin(earlier, later, pairs, ({ path, kind }) => keyOf([kind ?? '', ...path]));
  // An assertion's name may hold its outcome, so what is left of a test's assertions pairs up under any name.
  pairWithin(earlier, later, pairs, ({ path, kind }) => (kind === 'assertion' ? keyOf(path.slice(0, -1)) : undefined));
  const outcomeUnder = outcomesOf(after);
  const known = new Set(pairs.values());
  const repairedTests = new Set(failing(before).map(testOf));
  const repeated = new Set(later.filter(({ status }) => status === 'passed').map(({ path }) => keyOf(path)));

  for (const was of earlier) {
    const partner = pairs.get(was);
    if (partner) {
      const now = { ...partner, id: was.id };
      if (now.status === 'failed') comparison[was.status === 'failed' ? 'stillFailing' : 'broken'].push(now);
      else if (now.status === 'skipped' && was.status !== 'skipped') comparison.skipped.push(now);
      else if (was.status === 'failed') comparison.mended.push(now);
    } else if (was.kind === 'made-up' || was.status === 'skipped') {
      // These stand for tests that could not be seen, and answer for whatever has taken their place.
      const outcome = outcomeUnder.get(keyOf(was.path));
      if (was.status === 'failed') comparison[outcome ? FATES[outcome] : 'missing'].push(was);
      else if (!outcome && !after.focused) comparison.missing.push(was);
    } else if (was.status === 'failed') comparison.missing.push(was);
    else if (!after.focused) {
      // A test that checks each item of a result makes fewer checks once the result has no wrong items.
      const isOneOfFewer = was.kind === 'assertion' && repairedTests.has(testOf(was)) && repeated.has(keyOf(was.path));
      if (!isOneOfFewer) comparison.missing.push(was);
    }
  }
  comparison.broken = comparison.broken.concat(failing(after).filter((test) => !known.has(test)));
  return comparison;
}

const FATES = { failed: 'stillFailing', passed: 'mended', skipped: 'skipped' } as const;
const WEIGHTS = { skipped: 1, passed: 2, failed: 3 };

function testOf({ path, kind }: TestCase): string {
  return keyOf(kind === 'assertion' ? path.slice(0, -1) : path);
}

/** For every group: failed if anything in it did, else passed if anything did, else skipped. */
function outcomesOf(run: SuiteRun): Map<string, TestCase['status']> {
  const outcomes = new Map<string, TestCase['status']>();
  for (const { path, status } of run.tests ?? []) {
    for (let depth = path.length; depth >= 0; depth--) {
      const key = keyOf(path.slice(0, depth));
      const known = outcomes.get(key);
      if (known && WEIGHTS[known] >= WEIGHTS[status]) break;
      outcomes.set(key, status);
    }
  }
  // An idle group answers for itself alone: it is no proof that its file or runner tested anything.
  for (const key of (run.idle ?? []).map(keyOf)) if (!outcomes.has(key)) outcomes.set(key, 'passed');
  return outcomes;
}

/** Pairs tests that have the same key and no partner yet, one to one, so that a namesake never covers for a test. */
function pairWithin(
  before: TestCase[],
  after: TestCase[],
  pairs: Pairs,
  by: (test: TestCase) => string | undefined,
): void {
  const taken = new Set(pairs.values());
  const groups = new Map<string, [TestCase[], TestCase[]]>();
  const sides = [before.filter((test) => !pairs.has(test)), after.filter((test) => !taken.has(test))];
  for (const [side, tests] of sides.entries()) {
    for (const test of tests) {
      const key = by(test);
      if (key === undefined) continue;
      if (!groups.has(key)) groups.set(key, [[], []]);
      groups.get(key)![side]!.push(test);
    }
  }
  for (const [earlier, later] of groups.values()) {
    if (earlier.length === later.length) earlier.forEach((test, index) => pairs.set(test, later[index]!));
    else pairByStatus(earlier, later, pairs);
  }
}

/** When the number of namesakes has changed, their order says nothing: like pairs with like, and the rest worst first. */
function pairByStatus(earlier: TestCase[], later: TestCase[], pairs: Pairs): void {
  const withStatus = (tests: TestCase[], status: string): TestCase[] => tests.filter((test) => test.status === status);
  const left: TestCase[] = [];
  let right: TestCase[] = [];
  for (const status of ['failed', 'skipped', 'passed']) {
    const [was, now] = [withStatus(earlier, status), withStatus(later, status)];
    was.forEach((test, index) => (now[index] ? pairs.set(test, now[index]) : left.push(test)));
    right = right.concat(now.slice(was.length));
  }
  left.forEach((test, index) => right[index] && pairs.set(test, right[index]));
}
