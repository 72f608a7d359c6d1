import { covers, findProjects, listedIn, textIn } from '../dependencies/projects.ts';
import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS, isCode } from '../ecosystems/registry.ts';
import { findRoles } from '../ecosystems/roles.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import type { Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import type { SuiteRun } from './suite-run.ts';

const MAX_IMPORTS = 20;

/**
 * The package whose absence broke the run. An import that nothing declares, in the project's own source, is more
 * likely a typing mistake, and is left to be repaired. So is one that no install of the project would bring.
 */
export async function missingDependency(
  lines: string[],
  task: Task,
  tree: Tree,
  run: SuiteRun,
  declaredOnly: boolean,
): Promise<string | undefined> {
  const sources = new SourceFiles(tree, task.workdir);
  let imports = 0;
  for (const index of lines.keys()) {
    for (const ecosystem of ECOSYSTEMS) {
      const missing = await ecosystem.missingImport?.(lines, index, sources, task.setup.length > 0);
      if (!missing) continue;
      if (missing.isDeclared && !(await isLeftOut(missing.name, ecosystem, task, tree))) return missing.name;
      if (++imports > MAX_IMPORTS) return undefined;
      if (declaredOnly || missing.isDeclared) continue;
      const importer = missing.nearby.flatMap((line) => line.match(/[^\s'"(]+\.[a-z]+\b/g) ?? []).find(isCode);
      if (!importer) return missing.name;
      const file = importer.replace(/^file:\/\//, '').replace(`${tree.root}/`, '');
      const isOfTests = /[/.]config\./.test(file) || (await findRoles(sources, run.tests))(file);
      if (isOfTests && !(await isLeftOut(missing.name, ecosystem, task, tree, task.setup.length > 0)))
        return missing.name;
    }
  }
  return undefined;
}

/** Whether the project's lockfile lacks the package, or an install has just been made and did not bring it. */
async function isLeftOut(
  name: string,
  { packageManagers }: Ecosystem,
  task: Task,
  tree: Tree,
  wasInstalled = false,
): Promise<boolean> {
  const projects = (await findProjects(tree, task.workdir)).filter(
    (each) => covers(each, task.workdir) && packageManagers?.includes(each.manager),
  );
  if (projects.length > 0 && wasInstalled) return true;
  const lockfiles = projects.filter(({ lockfile }) => lockfile);
  const locked = await Promise.all(
    lockfiles.map(async ({ manager, lockfile }) => listedIn(await textIn(tree, lockfile!), manager.locked)),
  );
  // A module need not be named quite as its package is.
  const words = (text: string): string =>
    `-${text
      .toLowerCase()
      .replace(/^py(thon)?/, '')
      .replace(/[\W_]+/g, '-')}-`;
  return lockfiles.length > 0 && !locked.flat().some((each) => words(each.name).includes(words(name)));
}
