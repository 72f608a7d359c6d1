import { joined } from '../ecosystems/registry.ts';
import { codeNear } from '../suite/nearby.ts';
import type { Scene } from '../suite/out-of-reach.ts';
import { failing, type Selection, type SuiteRun } from '../suite/suite-run.ts';

const MOVES_FILES = joined(({ movesFiles }) => movesFiles);

/**
 * Code may swallow the error of a rename that the usual copy refuses. So where the code near a failure moves files, the
 * failing tests are tried in a joined copy. If one passes there and only there, copies stay joined.
 */
export async function needsJoinedCopies(
  run: SuiteRun,
  { sandboxes, tree, task }: Scene,
  again: (only: Selection) => Promise<SuiteRun>,
): Promise<boolean> {
  const tests = failing(run);
  if (run.timedOut || !MOVES_FILES.test(await codeNear(run, tree, task.workdir)) || !sandboxes.join(true)) return false;
  const failures = async (): Promise<Set<string>> =>
    new Set(failing(await again({ tests, among: run.focused ? undefined : run.tests })).map(({ id }) => id));
  const whenJoined = await failures().finally(() => sandboxes.join(false));
  const mended = tests.filter(({ id }) => !whenJoined.has(id));
  const usual = mended.length > 0 ? await failures() : undefined;
  return mended.some(({ id }) => usual?.has(id)) && sandboxes.join(true);
}
