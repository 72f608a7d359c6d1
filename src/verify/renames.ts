// A title may hold a clock, a seed or a value from the source, so the same test can have another name in the next run.
import type { TestCase } from '../suite/suite-run.ts';

/** A path starts with the runner and a file or package, which no patch can rename. */
const FIRST_TITLE = 2;

/**
 * The path in `before` of each test of `after` that has changed its name. Within one function or group, the names that
 * are gone pair up in order with those that are new, if there are as many. `mayBeGone` rules out what was never run.
 */
export function earlierPaths(
  before: readonly TestCase[],
  after: readonly TestCase[],
  mayBeGone: (test: TestCase) => boolean = () => true,
): Map<TestCase, string[]> {
  const paths = new Map<TestCase, string[]>();

  function visit(earlier: readonly TestCase[], later: readonly TestCase[], depth: number): void {
    const [was, now] = [branches(earlier, depth), branches(later, depth)];
    for (const [name, tests] of now) if (was.has(name)) visit(was.get(name)!, tests, depth + 1);
    if (depth < FIRST_TITLE) return;

    const fresh = onlyIn(now, was, depth);
    for (const [family, gone] of onlyIn(was, now, depth)) {
      const partners = fresh.get(family);
      if (partners?.length !== gone.length || !gone.some(([, tests]) => tests.some(mayBeGone))) continue;
      for (const [index, [name, tests]] of gone.entries()) {
        const renamed = partners[index]![1];
        if (!inOneFile([...tests, ...renamed])) continue;
        for (const test of renamed) paths.set(test, (paths.get(test) ?? test.path).with(depth, name));
        visit(tests, renamed, depth + 1);
      }
    }
  }

  visit(before, after, 0);
  return paths;
}

type Branches = Map<string, TestCase[]>;

function branches(tests: readonly TestCase[], depth: number): Branches {
  return Map.groupBy(
    tests.filter(({ path }) => path.length > depth),
    ({ path }) => path[depth]!,
  );
}

/** The titles that only one side has, by the function whose parameters they spell: `test_upper` for `test_upper[usd]`. */
function onlyIn(side: Branches, other: Branches, depth: number): Map<string, [string, TestCase[]][]> {
  const isTitled = ({ kind, path }: TestCase): boolean => !kind || (kind === 'assertion' && path.length > depth + 1);
  return Map.groupBy(
    [...side].filter(([name, tests]) => !other.has(name) && tests.some(isTitled)),
    ([name]) => /^(\w+)(?=[[(])/.exec(name)?.[1] ?? '',
  );
}

function inOneFile(tests: readonly TestCase[]): boolean {
  return new Set(tests.flatMap(({ file }) => file ?? [])).size <= 1;
}
