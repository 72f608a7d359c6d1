import { RUNNERS } from '../ecosystems/registry.ts';
import { Tally } from '../ecosystems/tally.ts';
import { clip } from '../sandbox/capture.ts';
import { runCommand, strictly, Whole } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Task } from '../task/task.ts';
import { askIn, collectReports } from './collect.ts';
import type { CopyFiles } from './copy-files.ts';
import { readCompileErrors } from './diagnostics.ts';
import { readDocuments } from './documents.ts';
import { focusOn } from './focus.ts';
import { setAsideKnown } from './known.ts';
import { installProbes } from './probes.ts';
import { failing, isRed, type Selection, type SuiteRun } from './suite-run.ts';

export interface SuiteOptions {
  signal?: AbortSignal;
  /** Run just these tests, where the runner allows it. */
  only?: Selection;
  /** Of the order of the tests and of hashing, where the runner has a use for one. */
  seed?: number;
  /** The files of the copy. With them, compile errors are read too. */
  files?: CopyFiles;
}

/** A focused run says nothing if it found no test, or failed with none to blame, as under a coverage threshold. */
export function saysNothing(run: SuiteRun): boolean {
  return run.focused && !run.timedOut && (isRed(run) ? failing(run).length === 0 : !run.tests?.length);
}

/** Runs the task's test command, and reads what each test did. */
export async function runSuite(
  sandbox: Sandbox,
  task: Task,
  { only, signal, files, seed }: SuiteOptions = {},
): Promise<SuiteRun> {
  const focus = only && focusOn(only);
  const exact = focus && only.isExact ? only.tests : undefined;
  const { folder, env } = await installProbes(sandbox, task, { focus, exact, seed }, signal);
  const [printed, complained] = [new Whole(), new Whole()];
  const { code, timedOut, output, stderr, ms } = await runCommand(sandbox, strictly(task.test), {
    env,
    signal,
    timeout: task.limits.command,
    onStdout: printed.write,
    onStderr: complained.write,
  });

  const tally = new Tally(sandbox.root, task.workdir);
  // A probe reports that it narrowed a run, but JUnit XML has no way to.
  tally.focused =
    Boolean(exact) || [...(focus?.keys() ?? [])].some(({ runners }) => runners?.some(({ junit }) => junit));
  const documents = await collectReports(sandbox, task, tally, { folder, errors: clip(stderr, 6000), signal });
  const stdout = printed.text();
  const ask = askIn(sandbox, signal);
  for (const runner of RUNNERS) await runner.readOutput?.(tally, { command: task.test, stdout, output }, ask);
  readDocuments(documents, stdout, tally);

  const expected = tally.runners.size > 0 || task.results.length > 0;
  if (expected && tally.tests.length === 0 && (code !== 0 || timedOut) && !tally.focused) {
    tally.madeUp([], 'The suite failed before any test ran', { message: output });
  }
  const results = expected ? setAsideKnown(tally.tests, task) : { tests: undefined };
  const run = { ...results, idle: tally.idle, exitCode: code, timedOut, focused: tally.focused, output, ms };
  if (!files || !isRed(run) || timedOut) return run;
  return { ...run, diagnostics: await readCompileErrors(blameable(run, `${stdout}\n${complained.text()}`), files) };
}

/** Once a test has failed, the output may hold anything that a test printed or expected. */
function blameable(run: SuiteRun, output: string): string {
  const failures = failing(run);
  const madeUp = failures.filter(({ kind }) => kind === 'made-up');
  if (madeUp.length === failures.length && !run.known?.length) return output;
  return madeUp.map(({ message }) => message).join('\n');
}
