// Whether a patch breaks or loses a test. Where the runs with and without it disagree, both are repeated.
import { countsOf, diagnosticsOf, failing, isDiagnostic, isRed, TEST_COMMAND } from '../../suite/suite-run.ts';
import type { TestCase } from '../../suite/suite-run.ts';
import type { Patch, Run, RunNeed } from '../evidence.ts';
import { bestOf, COMMAND, type Score, Scores, standingOf } from './scores.ts';
import type { Trial } from './trial.ts';

/** A test is broken once it has failed this often with the patch, and passed as often without it. */
const RUNS_TO_BLAME = 4;

/** What was found so far, and the run that would confirm it. */
export interface Harm {
  problems: string[];
  pending?: RunNeed;
}

export const named = (tests: readonly TestCase[], what: string): string[] =>
  tests.map(({ name }) => `"${name}" ${what}`);

export function brokenTests(trial: Trial): Harm {
  const { scores, patch, triage } = trial;
  const failures = scores.failuresIn(patch.runs);
  const blames = failures.map((test) => blameFor(test, trial.without(test), trial.with(test), patch));
  const having = (...wanted: Blame[]): TestCase[] => failures.filter((_, index) => wanted.includes(blames[index]!));
  const problems = named(having('broken', 'rerun', 'control', 'unseen'), 'now fails');
  if (having('broken').length > 0) return { problems: named(having('broken'), 'now fails') };
  if (having('rerun').length > 0) return { problems, pending: trial.run(having('rerun')) };
  if (having('control').length > 0) return { problems, pending: trial.control(having('control')) };

  // Another failure kept these from running before. One may hide the next, so each control asks for those still unseen.
  const unseen = having('unseen').filter((test) => !triage.runs.some((run) => couldNotLoad(test, run)));
  const wasAsked = patch.controls.some(
    ({ selected }) => selected.length === unseen.length && unseen.every(({ id }) => selected.includes(id)),
  );
  return {
    problems: named(unseen, 'now fails, and nothing shows that it did before'),
    pending: unseen.length > 0 && !wasAsked ? trial.control(unseen, 'focused') : undefined,
  };
}

type Blame = 'none' | 'rerun' | 'control' | 'unseen' | 'broken';

function blameFor(test: TestCase, without: Score, patched: Score, patch: Patch): Blame {
  if (['fails', 'unsettled'].includes(standingOf(without)) || patched.passed > patched.failed) return 'none';
  // The test command may come to a compiler or a linter only once the tests pass.
  if (isDiagnostic(test)) return test.path[0] === TEST_COMMAND && without.passed === 0 ? 'none' : 'broken';
  if (standingOf(patched) === 'unsettled') return 'rerun';
  // What comes after the tests in a command runs only once they pass.
  if (standingOf(without) === 'unseen') return test === COMMAND ? 'none' : 'unseen';
  if (without.failed > 0 && patched.passed > 0) return 'none';
  if (without.passed < Math.min(patched.failed, RUNS_TO_BLAME) && without.missed < 2) return 'control';
  if (patch.controls.length === 0) return 'control';
  return patched.failed < RUNS_TO_BLAME + without.failed && patched.missed < 2 ? 'rerun' : 'broken';
}

/** A run that was made for the test ended in a crash or a failed load of its group. */
function couldNotLoad(test: TestCase, run: Run): boolean {
  const covers = ({ kind, path }: TestCase): boolean =>
    kind === 'made-up' && path.every((name, depth) => name === test.path[depth]);
  return run.selected.includes(test.id) && failing(run).some(covers);
}

/** The files whose diagnostics are gone only because nothing looks at them any more. */
function uncheckedFiles({ triage, patch }: Trial): string[] {
  const faulted = new Set(diagnosticsOf(triage.before).map(({ file }) => file));
  const deleted = patch.changes.filter(({ path, after }) => !after && faulted.has(path)).map(({ path }) => path);
  const unread = patch.runs.flatMap(({ checks = [] }) => checks.flatMap(({ unchecked = [] }) => unchecked));
  return [...new Set([...deleted, ...unread])].sort();
}

export function lostTests(trial: Trial): Harm {
  const unchecked = uncheckedFiles(trial);
  if (unchecked.length > 0) return { problems: unchecked.map((file) => `${file} is no longer checked`) };
  const { triage, whole } = trial;
  const unpatched = triage.runs.filter((run) => !run.focused);
  // A flake may have cut the first run short.
  const scores = new Scores(bestOf(unpatched));
  const lostIn = (run: Run): TestCase[] => [...scores.compare(run).missing, ...scores.compare(run).skipped];
  const losses = Map.groupBy(whole.flatMap(lostIn), ({ id }) => id);

  // A test that also comes and goes with no patch is no loss, unless a failure of that run explains its absence.
  const usual = new Set(scores.failuresIn([scores.reference]).map(({ id }) => id));
  const comparable = unpatched.filter((run) => scores.failuresIn([run]).every(({ id }) => usual.has(id)));
  const unsteady = new Set(comparable.flatMap(lostIn).map(({ id }) => id));
  const isLost = ({ id }: TestCase): boolean => losses.get(id)?.length === whole.length && !unsteady.has(id);

  // In a file that the patch may change, tests can get new names and be joined by others at once.
  const edited = new Set((trial.patch.core ?? trial.patch.changes).map(({ path }) => path));
  const runningIn = ({ tests }: Run, file: string): number =>
    tests?.filter((test) => test.file === file && test.status !== 'skipped').length ?? 0;
  const isRenamed = ({ file }: TestCase): boolean =>
    file !== undefined && edited.has(file) && runningIn(trial.after, file) > runningIn(scores.reference, file);
  const { skipped, ...comparison } = scores.compare(trial.after);
  const missing = comparison.missing.filter((test) => !isRenamed(test) && !trial.isOrphan(test));
  const problems = [
    ...named(missing.filter(isLost), 'no longer runs'),
    ...named(skipped.filter(isLost), 'is now skipped'),
  ];
  if (countsOf(trial.after)?.passed === 0 && !isRed(trial.after)) return { problems: [...problems, 'no test ran'] };
  if (problems.length === 0) return { problems };
  return { problems, pending: unpatched.length < 2 ? trial.control([]) : whole.length < 2 ? trial.run([]) : undefined };
}

/** The tests that the patch gave another name. Names that change with no patch are learnt from the unpatched runs. */
export function renamedTests(trial: Trial): Harm {
  const { scores, triage } = trial;
  const unstable = new Set(triage.runs.flatMap((run) => scores.compare(run).renamed.map(([{ id }]) => id)));
  const renamed = scores.compare(trial.after).renamed.filter(([{ id }]) => !unstable.has(id));
  const seenOnce = renamed
    .map(([was]) => was)
    .filter((test) => {
      const { passed, failed, missed } = trial.without(test);
      return passed + failed + missed < 2;
    });
  return {
    problems: renamed.map(([was, now]) => `the test "${was.name}" is now called "${now.name}"`),
    pending: seenOnce.length > 0 ? trial.control(seenOnce) : undefined,
  };
}
