import { stripVTControlCharacters } from 'node:util';
import type { Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import { missingDependency } from './missing-dependency.ts';
import { failing, isRed, type SuiteRun } from './suite-run.ts';

const INSTALL = 'Install it before the run, or under `setup`.';
const CHECK = "Check the task's `test` and `workdir`.";
const FETCH = 'Tests have no network: download dependencies before the run, or under `setup`.';

/** Lines by which tools say that they could not start. No edit to the project's source would cure these. */
const SIGNS: { sign: RegExp; cause: string; cure: string }[] = [
  {
    sign: /: command not found$|^\S*sh: (\d+: )?(exec: )?\S+: not found$|^(\S*env|make\S*): \S+: No such file or directory$/,
    cause: 'A program is missing',
    cure: INSTALL,
  },
  {
    sign: /^error: (rustup could not choose|linker `\S+` not found|toolchain .* is not installed|no such command)|requires rustc \d|^go: .*requires go >=|JAVA_HOME .*not defined correctly|invalid target release|release version \d+ not supported|^pyenv: version .* not installed|: bad option: --/,
    cause: 'The toolchain is missing or too old',
    cure: INSTALL,
  },
  {
    sign: /^error: (failed to (get|download|load source)|no matching package)|missing go\.sum entry|module lookup disabled|(^go|\.go:\d+:\d+): .*dial (tcp|udp)|ERROR.*(Could not (resolve dependencies|transfer artifact)|could not be resolved|in offline mode)|^npm (error|ERR!) (code (ENOTFOUND|EAI_AGAIN|ENOTCACHED|ECONNREFUSED)|npx canceled)/,
    cause: 'A dependency is not installed',
    cure: FETCH,
  },
  {
    sign: /^npm (error|ERR!) (Missing script|enoent Could not read package\.json)|^make: \*\*\* (No rule to make target [`'][^']*'\. |No targets specified)|^error: could not find `Cargo\.toml`|go\.mod file not found|does not contain main module|there is no POM in this directory|^ERROR: file or directory not found|: error: unrecognized arguments|: can't open file '|^ImportError: Start directory is not importable|^Error: no test specified/,
    cause: 'The test command cannot start',
    cure: CHECK,
  },
  {
    sign: /^(Error: )?No test(s| files) found|^Could not find '|^=* ?no tests ran in |^=* ?\d+ deselected in |^NO TESTS RAN|^no packages to test|No tests (were executed|matching pattern)|^No valid test files found/,
    cause: 'No test ran',
    cure: CHECK,
  },
];

/** Why a run says nothing about the code, if so. A suite that does not compile, crashes or hangs does say something. */
export async function environmentProblem(run: SuiteRun, task: Task, tree: Tree): Promise<string | undefined> {
  if (!isRed(run)) return emptyRun(run, task);
  const failures = failing(run);
  const testsFailed = failures.some(({ kind }) => kind !== 'made-up');
  // Once a test has run and failed, the output may hold anything that a test printed or expected.
  const messages = failures.slice(0, 200).map(({ message }) => message ?? '');
  const text = stripVTControlCharacters([...(testsFailed ? [] : [run.output]), ...messages].join('\n'));
  const lines = text.split('\n').map((line) => line.slice(0, 400).trim());

  const dependency = await missingDependency(lines, task, tree, { declaredOnly: testsFailed });
  if (dependency) return `The dependency ${dependency} is not installed. ${INSTALL}`;
  if (testsFailed) return undefined;
  // A script may get past a missing optional program, and then fail for a reason of its own.
  const couldNotRun = [126, 127].includes(run.exitCode);
  const signs = couldNotRun || /^make.*Error 127$/m.test(text) ? SIGNS : SIGNS.slice(1);
  for (const { sign, cause, cure } of signs) {
    const line = lines.find((each) => sign.test(each));
    if (line) return `${cause}: "${line}". ${cure}`;
  }
  if (!couldNotRun) return undefined;
  const last = stripVTControlCharacters(run.output).trim().split('\n').at(-1)!.slice(0, 400);
  return `A program is missing or cannot be run (exit code ${run.exitCode}): "${last}". ${INSTALL}`;
}

function emptyRun({ tests }: SuiteRun, task: Task): string | undefined {
  if (!tests || tests.some(({ status }) => status === 'passed')) return undefined;
  if (tests.length > 0) return `No test ran: all ${tests.length} were skipped. ${CHECK}`;
  if (task.results.length > 0) return `No test ran: the command wrote no test to ${task.results.join(' or ')}.`;
  return `No test ran, though \`${task.test}\` succeeded. ${CHECK}`;
}
