import { ecosystemOf, ECOSYSTEMS } from '../ecosystems/registry.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import type { Scene } from './out-of-reach.ts';
import { runSuite } from './run-suite.ts';
import { failing, type SuiteRun } from './suite-run.ts';

const MAX_MARKED = 30;

/**
 * Tests that import an installed copy of the project never see a patch. Whether a copy or the source comes first is up to
 * the command, so it is tried: the source is replaced by files that leave a mark when they are loaded.
 */
export async function importsInstalledCopy(
  run: SuiteRun,
  { task, tree, sandboxes }: Scene,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const sources = new SourceFiles(tree, task.workdir);
  // A service may be what loads the source.
  for (const ecosystem of task.services.length > 0 || run.timedOut ? [] : ECOSYSTEMS) {
    if (!failing(run).some(({ file }) => file && ecosystemOf(file) === ecosystem)) continue;
    const copy = await ecosystem.installedCopy?.(sandboxes.open, sources);
    if (!copy?.files.length) continue;
    const sandbox = await sandboxes.open();
    try {
      const marker = `${sandbox.scratch}/loaded`;
      const outermost = copy.files.toSorted((a, b) => a.length - b.length).slice(0, MAX_MARKED);
      for (const file of outermost) await sandbox.write(file, copy.marking(marker));
      await runSuite(sandbox, task, { signal });
      if (await sandbox.read(marker).catch(() => undefined)) continue;
      return `The tests import an installed copy of the project and not ${outermost[0]}, so no patch could reach them. ${copy.cure}`;
    } finally {
      await sandbox.close();
    }
  }
  return undefined;
}
