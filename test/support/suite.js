// Runs a project's tests in the real sandbox, before and after a change, with no model and no patch.
import assert from 'node:assert/strict';
import { HOSTING } from '../../src/ecosystems/registry.ts';
import { createSandboxes } from '../../src/sandbox/sandboxes.ts';
import { Site } from '../../src/sandbox/site.ts';
import { CopyFiles } from '../../src/suite/copy-files.ts';
import { environmentProblem } from '../../src/suite/diagnose.ts';
import { runCheck } from '../../src/suite/run-check.ts';
import { runSuite, saysNothing } from '../../src/suite/run-suite.ts';
import { countsOf, failing, isRed } from '../../src/suite/suite-run.ts';
import { resolveTask } from '../../src/task/load.ts';
import { compareRuns } from '../../src/verify/compare.ts';
import { treeNow } from './tree.js';

/** `fields` are those of a task file. Each `run` gets a clean copy, with `files` written over it. */
export async function suiteOf(t, { dir, test }, fields = {}, env = process.env) {
  const task = await resolveTask({ workdir: dir, test, ...fields }, { cwd: dir, env, flags: {} });
  const tree = await treeNow(task, { hide: [], env });
  const site = new Site(task, tree, env, [], HOSTING);
  const sandboxes = createSandboxes(task, tree, env, site);
  t.after(() => site.dispose());
  const filesOf = (sandbox) => new CopyFiles(tree, task.workdir, sandbox.root);

  async function run(files = {}, options = {}) {
    const sandbox = await sandboxes.open();
    for (const [name, content] of Object.entries(files)) await sandbox.write(name, content);
    const done = await runSuite(sandbox, task, { files: filesOf(sandbox), ...options }).finally(() => sandbox.close());
    return saysNothing(done) ? run(files, { ...options, only: undefined }) : done;
  }

  async function check(commands) {
    const sandbox = await sandboxes.open();
    const runs = [];
    for (const command of commands) runs.push(await runCheck(sandbox, task, command, filesOf(sandbox)));
    return runs;
  }
  return {
    task,
    sandboxes,
    run,
    check,
    problem: async (done) => environmentProblem(done ?? (await run()), { task, tree, sandboxes }),
  };
}

export const failuresOf = (run) => ({ tests: failing(run), among: run.tests });

const describe = (run) => `${JSON.stringify(run.tests, ['id', 'status'])}\n${run.output.slice(-3000)}`;

export function assertCounts(run, passed, failed, skipped = 0) {
  assert.deepEqual(countsOf(run), { passed, failed, skipped }, describe(run));
}

/** The tests that did not simply pass both times. A new failure is listed as broken. */
export function fatesOf(before, after) {
  const { mended, stillFailing, broken, skipped, missing, added } = compareRuns(before, after);
  return { mended, stillFailing, broken: [...broken, ...failing({ tests: added })], skipped, missing };
}

function objections(before, after) {
  const { mended: _, ...rest } = fatesOf(before, after);
  return Object.entries(rest).flatMap(([kind, tests]) => tests.map(({ id }) => `${kind}: ${id}`));
}

export function assertFixed(before, after) {
  assert.ok(isRed(before), describe(before));
  assert.ok(!isRed(after), describe(after));
  assert.deepEqual(objections(before, after), [], describe(after));
  assert.ok(compareRuns(before, after).mended.length > 0, describe(before));
}

/** The per-test results alone must object, whatever the exit code. */
export function assertNotFixed(before, after) {
  assert.ok(objections(before, after).length > 0, `${describe(before)}\n${describe(after)}`);
}
