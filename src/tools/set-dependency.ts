import { posix } from 'node:path';
import * as z from 'zod';
import { findProjects, listedIn, MANAGERS, type Target, textIn } from '../dependencies/projects.ts';
import type { Dependency } from '../ecosystems/package-manager.ts';
import { foldersAbove } from '../ecosystems/paths.ts';
import { defineTool } from './define-tool.ts';
import { locate } from './files/place.ts';
import type { ToolContext } from './tool.ts';

const MANAGER_NAMES = [...new Set(MANAGERS.map(({ name }) => name))].join(', ');
const FOR_DEVELOPMENT = /dev|test/;

export const setDependency = defineTool({
  name: 'set_dependency',
  description: "Declares, locks and installs a package from the project's registry.",
  parameters: {
    name: z.string(),
    version: z.string(),
    dev: z.boolean().optional(),
    dir_path: z.string().optional(),
  },
  async prepare({ dir_path: given, ...dependency }, context) {
    const target = await chooseManifest(context, given, dependency);
    return {
      effect: { kind: 'other', args: { ...dependency, manifest: target.manifest } },
      run: async () => ({ text: await context.setDependency(target, dependency) }),
    };
  },
});

/** The nearest manifest, and of several the one that has the package. `given` may also name the manifest itself. */
async function chooseManifest(
  context: ToolContext,
  given: string | undefined,
  { name, version, dev = false }: Dependency,
): Promise<Target> {
  const { tree, task } = context;
  const place = await locate(context, given);
  const all = (await findProjects(tree, task.workdir)).flatMap((project) =>
    project.manifests.map((manifest) => ({ project, manifest })),
  );
  const at = (folder: string): Target[] =>
    all.filter(({ manifest, project: { manager } }) =>
      [folder, posix.join(folder, manager.manifestFolder ?? '.')].includes(posix.dirname(manifest)),
    );
  const named = all.filter(({ manifest }) => manifest === place.path);
  const nearest = [named, ...foldersAbove(`${place.path}/_`).map(at)].find((found) => found.length > 0);
  if (!nearest) throw new Error(`${place.shown} has no manifest of ${MANAGER_NAMES}. Give dir_path.`);

  const fitting = nearest.filter(
    ({ project: { manager } }) => manager.names.test(name) && manager.versions.test(version),
  );
  if (fitting.length === 0 || name.length + version.length > 300) {
    throw new Error(
      "Give a package's name, and a version number or range. Tags, URLs, paths and git sources are refused.",
    );
  }
  const declares = await Promise.all(
    fitting.map(async ({ project, manifest }) =>
      listedIn(await textIn(tree, manifest), project.manager.declared).some(
        (each) => each.name === name.toLowerCase() || each.name === name,
      ),
    ),
  );
  const candidates = declares.includes(true) ? fitting.filter((_, index) => declares[index]) : fitting;
  if (new Set(candidates.map(({ project }) => project.manager)).size > 1) {
    const manifests = candidates.map(({ manifest }) => posix.relative(task.workdir, manifest));
    throw new Error(`Give one of these as dir_path: ${manifests.join(', ')}.`);
  }
  const byLength = candidates.toSorted((a, b) => a.manifest.length - b.manifest.length);
  return byLength.find(({ manifest }) => FOR_DEVELOPMENT.test(posix.basename(manifest)) === dev) ?? byLength[0]!;
}
