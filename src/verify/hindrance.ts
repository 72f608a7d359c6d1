import type { Sandboxes } from '../sandbox/sandbox.ts';
import { codeNear } from '../suite/nearby.ts';
import { failing, type Selection, type SuiteRun } from '../suite/suite-run.ts';
import type { Tree } from '../workspace/tree.ts';

const MOVES_FILES =
  /\b(fs\w*|os|Files|filesystem)(\.promises)?(\.|::)([rR]ename|replace|[lL]ink|hard_link)\(|\b(renameSync|linkSync|renameTo|ATOMIC_MOVE)\b|(?<![.\w])rename\(|\.persist\(/;

/**
 * Code may swallow the error of a rename that the usual copy refuses. So where the code near a failure moves files, the
 * failing tests are tried in a joined copy. If one passes there and only there, copies stay joined.
 */
export async function needsJoinedCopies(
  run: SuiteRun,
  { sandboxes, tree, task }: { sandboxes: Sandboxes; tree: Tree; task: { workdir: string } },
  again: (only: Selection) => Promise<SuiteRun>,
): Promise<boolean> {
  const tests = failing(run);
  if (run.timedOut || !MOVES_FILES.test(await codeNear(run, tree, task.workdir)) || !sandboxes.join(true)) return false;
  const failures = async (): Promise<Set<string>> =>
    new Set(failing(await again({ tests, among: run.focused ? undefined : run.tests })).map(({ id }) => id));
  const joined = await failures().finally(() => sandboxes.join(false));
  const mended = tests.filter(({ id }) => !joined.has(id));
  const usual = mended.length > 0 ? await failures() : undefined;
  return mended.some(({ id }) => usual?.has(id)) && sandboxes.join(true);
}
