import { diagnosticsOf, failing, isUnread, TEST_COMMAND, testsAreRed } from '../suite/suite-run.ts';
import type { Diagnostic, SuiteRun, TestCase } from '../suite/suite-run.ts';
import { earlierPaths } from './renames.ts';

/** What became of each test. One that both runs have is given as it is in `after`, under its id in `before`. */
export interface Comparison {
  stillPassing: TestCase[];
  mended: TestCase[];
  stillFailing: TestCase[];
  /** Fails now, and passed or was skipped before. */
  broken: TestCase[];
  /** Ran before and is skipped now. */
  skipped: TestCase[];
  missing: TestCase[];
  /** Only `after` has these. */
  added: TestCase[];
  /** Tests from the lists above that now have another name, as they were and as they are. */
  renamed: [TestCase, TestCase][];
}

type Pairs = Map<TestCase, TestCase>;

export const keyOf = (path: readonly string[]): string => path.join('\0');

/** `selected` holds the ids that a focused `after` was run for; by default those of the failures. */
export function compareRuns(before: SuiteRun, after: SuiteRun, selected?: ReadonlySet<string>): Comparison {
  const wasRun = ({ id, status }: TestCase): boolean => !after.focused || (selected?.has(id) ?? status === 'failed');
  // Some runners name a test's file only when it fails, so a test may be known in one run alone.
  const known = new Set(after.known?.map(({ id }) => id));
  const earlier = (before.tests ?? []).filter(({ id }) => !known.has(id));
  const paths = earlierPaths(earlier, after.tests ?? [], wasRun);
  const later = (after.tests ?? []).map((test) => ({ ...test, path: paths.get(test) ?? test.path }));
  const renamed = new Set(later.filter((_, index) => paths.has(after.tests![index]!)));

  const pairs: Pairs = new Map();
  pairWithin(earlier, later, pairs, ({ path, kind }) => keyOf([kind ?? '', ...path]));
  // An assertion's name may hold its outcome, so what is left of a test's assertions pairs up under any name.
  pairWithin(earlier, later, pairs, ({ path, kind }) => (kind === 'assertion' ? keyOf(path.slice(0, -1)) : undefined));
  const statusUnder = groupStatuses({ ...after, tests: later });
  const paired = new Set(pairs.values());
  const repairedTests = new Set(failing(before).map(testOf));
  const repeated = new Set(later.filter(({ status }) => status === 'passed').map(({ path }) => keyOf(path)));

  const comparison: Comparison = {
    ...{ stillPassing: [], mended: [], stillFailing: [], broken: [], skipped: [], missing: [] },
    added: later.filter((test) => !paired.has(test)),
    renamed: [...pairs].filter(([, now]) => renamed.has(now)),
  };
  for (const was of earlier) {
    const partner = pairs.get(was);
    if (partner) {
      const now = { ...partner, id: was.id };
      if (now.status === 'failed') comparison[was.status === 'failed' ? 'stillFailing' : 'broken'].push(now);
      else if (now.status === 'passed') comparison[was.status === 'failed' ? 'mended' : 'stillPassing'].push(now);
      else if (was.status !== 'skipped') comparison.skipped.push(now);
    } else if (was.kind === 'made-up' || was.status === 'skipped') {
      // A crash or a skipped group hid the tests in it, so it counts as the tests that now run under its path do.
      const status = statusUnder.get(keyOf(was.path));
      if (was.status === 'failed' && status) comparison[FATES[status]].push(was);
      else if (!status && wasRun(was)) comparison.missing.push(was);
    } else if (wasRun(was)) {
      // A test that checks each item of a result makes fewer checks once the result has no wrong items.
      const isOneOfFewer = was.kind === 'assertion' && repairedTests.has(testOf(was)) && repeated.has(keyOf(was.path));
      if (was.status === 'failed' || !isOneOfFewer) comparison.missing.push(was);
    }
  }
  return comparison;
}

/**
 * How any diagnostic fares in a run. One that is not there has passed, unless its command is red for a reason that
 * could not be read, and so may never have got to it.
 */
export function diagnosticStatuses(run: SuiteRun): (diagnostic: Diagnostic) => 'passed' | 'failed' | undefined {
  const present = new Set(diagnosticsOf(run).map(({ id }) => id));
  const own = run.diagnostics ?? [];
  const checks = new Map(run.checks?.map(({ command, diagnostics }) => [command, diagnostics]));
  return (diagnostic) => {
    if (present.has(diagnostic.id)) return 'failed';
    const command = diagnostic.path[0]!;
    if (command === TEST_COMMAND) return !run.focused && (own.length > 0 || !testsAreRed(run)) ? 'passed' : undefined;
    const [first] = checks.get(command) ?? [];
    if (!first) return checks.has(command) ? 'passed' : undefined;
    return isUnread(diagnostic) || isUnread(first) ? undefined : 'passed';
  };
}

const FATES = { failed: 'stillFailing', passed: 'mended', skipped: 'skipped' } as const;
const WEIGHTS = { skipped: 1, passed: 2, failed: 3 };

function testOf({ path, kind }: TestCase): string {
  return keyOf(kind === 'assertion' ? path.slice(0, -1) : path);
}

/** For every group: failed if anything in it did, else passed if anything did, else skipped. */
export function groupStatuses(run: SuiteRun): Map<string, TestCase['status']> {
  const statuses = new Map<string, TestCase['status']>();
  for (const { path, status } of run.tests ?? []) {
    for (let depth = path.length; depth >= 0; depth--) {
      const key = keyOf(path.slice(0, depth));
      const known = statuses.get(key);
      if (known && WEIGHTS[known] >= WEIGHTS[status]) break;
      statuses.set(key, status);
    }
  }
  // A group with nothing to test passes, but the file or runner above it does not pass on its account.
  for (const key of (run.idle ?? []).map(keyOf)) if (!statuses.has(key)) statuses.set(key, 'passed');
  return statuses;
}

/** Pairs tests that have the same key and no partner yet, one to one, so that a namesake never covers for a test. */
function pairWithin(
  before: TestCase[],
  after: TestCase[],
  pairs: Pairs,
  by: (test: TestCase) => string | undefined,
): void {
  const taken = new Set(pairs.values());
  const unpaired = [before.filter((test) => !pairs.has(test)), after.filter((test) => !taken.has(test))];
  const [was, now] = unpaired.map((tests) => Map.groupBy(tests, by));
  for (const [key, earlier] of was!) {
    const later = now!.get(key);
    if (key === undefined || !later) continue;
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
