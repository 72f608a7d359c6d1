import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS, runnerOf } from '../ecosystems/registry.ts';
import type { Selection, TestCase } from './suite-run.ts';

/** What each ecosystem's runners are to select. The runners of an ecosystem that is not listed run everything. */
export type Focus = Map<Ecosystem, string[]>;

/** Keeps the command lines short. */
const MAX_SELECTORS = 200;
const MAX_NEIGHBOURS = 2000;

/** What to run to see the selected tests; undefined when that is everything, or cannot be said. */
export function focusOn({ tests, among, isExact }: Selection): Focus | undefined {
  const wanted = new Set(tests.map(selectorOf));
  if (wanted.size === 0 || wanted.has(undefined)) return undefined;
  if (!isExact && (wanted.size > MAX_SELECTORS || among?.every((test) => wanted.has(selectorOf(test)))))
    return undefined;

  const focus: Focus = new Map();
  for (const ecosystem of ECOSYSTEMS) {
    const own = tests.filter(({ path }) => ecosystem.runners?.some(({ name }) => name === path[0]));
    if (own.length > 0) focus.set(ecosystem, [...new Set(own.map((test) => selectorOf(test)!))]);
  }
  return focus;
}

/** The other tests that share the test's process. Undefined when its runner cannot run it apart from them. */
export function neighboursOf(test: TestCase, among: readonly TestCase[]): TestCase[] | undefined {
  const depth = runnerOf(test)?.processDepth;
  if (!depth || test.kind || !selectorOf(test)) return undefined;
  const shares = (other: TestCase, length: number): boolean =>
    test.path.slice(0, length).every((name, at) => name === other.path[at]);
  // A test comes with its parents and its subtests.
  const isApart = (other: TestCase): boolean => !shares(other, other.path.length);
  return among
    .filter((other) => other.status !== 'skipped' && shares(other, depth) && isApart(other) && selectorOf(other))
    .slice(0, MAX_NEIGHBOURS);
}

function selectorOf(test: TestCase): string | undefined {
  const selector = runnerOf(test)?.selector?.(test);
  // The probes read one a line.
  return selector?.includes('\n') ? undefined : selector;
}
