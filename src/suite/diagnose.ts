import type { Lack, Sign } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS, joined } from '../ecosystems/registry.ts';
import { sharesNetwork, type Task } from '../task/task.ts';
import { describeWithheld, OFFLINE } from './caveats.ts';
import { gistOf } from './gist.ts';
import { importsInstalledCopy } from './installed-copy.ts';
import { unexcused, withoutKnown } from './known.ts';
import { missingDependency } from './missing-dependency.ts';
import { outOfReach, type Scene } from './out-of-reach.ts';
import { failing, isUnread, type SuiteRun, testsAreRed } from './suite-run.ts';

const INSTALL = 'Install it before the run, or under `setup`.';
const CHECK = "Check the task's `test` and `workdir`.";
const FETCH = 'Tests have no network: download dependencies before the run, or under `setup`.';
const NO_HOST =
  "`setup` has this machine's network, which does not reach that host. Install from a source that it reaches, or set HTTPS_PROXY.";
const EXCUSE = 'Have this runner exit with 0 after failed tests: their results still count.';

const LACKS = ECOSYSTEMS.flatMap(({ lacks }) => lacks ?? []);
const WATCHES = /\b(waiting|watching) for (file )?changes|\bwatch mode\b|^Completed running '/i;

const PROBLEMS: [Sign, cause: string, cure: string][] = [
  ['program', 'A program is missing', INSTALL],
  ['toolchain', 'The toolchain is missing or too old', INSTALL],
  ['dependency', 'A dependency is not installed', FETCH],
  ['command', 'The test command cannot start', CHECK],
  ['empty', 'No test ran', CHECK],
];

/** Why a run says nothing about the code, if so. A suite that does not compile, crashes or hangs does say something. */
export async function environmentProblem(
  run: SuiteRun,
  scene: Scene,
  signal?: AbortSignal,
): Promise<string | undefined> {
  for (const { command, diagnostics, ...check } of run.checks ?? []) {
    const tests = diagnostics.some(isUnread) ? undefined : diagnostics;
    const problem = diagnostics.length > 0 && (await problemOf({ ...check, tests, focused: false }, scene));
    if (problem) return withWithheld(`The check \`${command}\` cannot run. ${problem}`, check.output, scene);
  }
  const problem = await problemOf(run, scene);
  return problem ? withWithheld(problem, run.output, scene) : importsInstalledCopy(run, scene, signal);
}

/** Adds to what is wrong with a `setup` command its cure, where that is known. */
export async function withCure(problem: string, output: string, scene: Scene): Promise<string> {
  const lines = linesOf(output);
  const offline = OFFLINE.test(output) ? NO_HOST : undefined;
  const cure = (await outOfReach(lines, scene, false)) ?? lackIn(lines, false)?.cure ?? offline;
  return withWithheld(cure ? `${problem.replace(/\.?$/, '.')} ${cure}` : problem, output, scene);
}

const withWithheld = (problem: string, output: string, { sandboxes, tree }: Scene): string =>
  [problem, ...describeWithheld(sandboxes.withheld, tree, output)].join(' ');

const linesOf = (text: string): string[] => text.split('\n').map((line) => line.slice(0, 400).trim());

function lackIn(lines: string[], isCutOff: boolean): (Lack & { line: string }) | undefined {
  for (const lack of LACKS.filter(({ isDownload }) => isCutOff || !isDownload)) {
    const line = lines.findLast((each) => lack.sign.test(each));
    if (line) return { ...lack, line };
  }
  return undefined;
}

async function problemOf(run: SuiteRun, scene: Scene): Promise<string | undefined> {
  const { task, tree } = scene;
  if (!testsAreRed(run)) return emptyRun(run, task);
  const failures = failing(run);
  const known = failures.length === 0 && unexcused(run);
  if (known) return `The known failure "${known.name}" fails the command, which may have stopped there. ${EXCUSE}`;
  const testsFailed = failures.some(({ kind }) => kind !== 'made-up');
  // Once a test has run and failed, the output may hold anything that a test printed or expected.
  const messages = failures.slice(0, 200).map(({ message }) => message ?? '');
  const text = [...(testsFailed ? [] : [withoutKnown(run)]), ...messages].join('\n');
  const lines = linesOf(text);

  const watching =
    run.timedOut &&
    linesOf(run.output.trim())
      .slice(-5)
      .find((line) => WATCHES.test(line));
  if (watching) return `The command never ends: "${watching}". Take it out of watch mode.`;
  const isCutOff = !testsFailed && !sharesNetwork(task) && OFFLINE.test(text);
  const lack = lackIn(lines, isCutOff);
  if (lack) return `${lack.cause}: "${lack.line}". ${lack.cure}`;
  const unreached = await outOfReach(lines, scene, testsFailed);
  if (unreached) return unreached;
  const dependency = await missingDependency(lines, task, tree, run, testsFailed);
  if (dependency) return `The dependency ${dependency} is not installed. ${INSTALL}`;
  if (testsFailed) return undefined;
  // A script may get past a missing optional program, and then fail for a reason of its own.
  const couldNotRun = [126, 127].includes(run.exitCode);
  const problems = couldNotRun || /^make.*Error 127$/m.test(text) ? PROBLEMS : PROBLEMS.slice(1);
  for (const [kind, cause, cure] of problems) {
    const sign = joined(({ signs }) => signs?.[kind]);
    const line = lines.find((each) => sign.test(each));
    if (line) return `${cause}: "${line}". ${cure}`;
  }
  // An unknown runner's tests may log such things and pass, so it must be what the command failed on.
  const gist = gistOf(text);
  if (isCutOff && (OFFLINE.test(gist) || /download|fetch|find a version/i.test(gist)))
    return `The command wants the network: "${gist}". ${FETCH} Or set \`network: true\`.`;
  if (!couldNotRun) return undefined;
  const last = run.output.trim().split('\n').at(-1)!.slice(0, 400);
  return `A program is missing or cannot be run (exit code ${run.exitCode}): "${last}". ${INSTALL}`;
}

function emptyRun({ tests, known }: SuiteRun, task: Task): string | undefined {
  if (!tests || tests.some(({ status }) => status === 'passed')) return undefined;
  if (known?.length) return 'No test counts: `known` matches every one that ran.';
  if (tests.length > 0) return `No test ran: all ${tests.length} were skipped. ${CHECK}`;
  if (task.results.length > 0) return `No test ran: the command wrote no test to ${task.results.join(' or ')}.`;
  return `No test ran, though \`${task.test}\` succeeded. ${CHECK}`;
}
