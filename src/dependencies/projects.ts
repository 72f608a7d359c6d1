// Which package manager installs a manifest, and from which lockfile.
import { posix } from 'node:path';
import type { Dependency, PackageManager } from '../ecosystems/package-manager.ts';
import { foldersAbove } from '../ecosystems/paths.ts';
import { FOREIGN } from '../ecosystems/project.ts';
import { ECOSYSTEMS } from '../ecosystems/registry.ts';
import type { Tree } from '../workspace/tree.ts';

export const MANAGERS = ECOSYSTEMS.flatMap(({ packageManagers }) => packageManagers ?? []);

/** What one run of a package manager installs. Paths are relative to the tree's root. */
export interface Project {
  manager: PackageManager;
  root: string;
  /** A workspace has several. */
  manifests: string[];
  lockfile?: string;
}

/** Where a dependency is to be declared. */
export interface Target {
  project: Project;
  manifest: string;
}

export const filesOf = ({ manifests, lockfile }: Project): string[] => [...manifests, ...(lockfile ? [lockfile] : [])];

/** By its name alone. */
export const isDependencyFile = (file: string): boolean =>
  MANAGERS.some(({ manifest, lockfiles }) => manifest.test(file) || lockfiles.includes(posix.basename(file)));

/** Empty for a file that is missing. Unlike sources, lockfiles run to many megabytes. */
export const textIn = async (tree: Tree, file: string): Promise<string> => (await tree.read(file))?.toString() ?? '';

/** The projects of the user's tree, but for those that are test data or other people's code. */
export async function findProjects(tree: Tree, workdir: string): Promise<Project[]> {
  const files = new Set(tree.files.filter(isDependencyFile));
  const texts = new Map<string, Promise<string>>();
  const read = (file: string): Promise<string> => texts.get(file) ?? texts.set(file, textIn(tree, file)).get(file)!;

  async function projectOf(manifest: string): Promise<Omit<Project, 'manifests'> | undefined> {
    const managers = MANAGERS.filter((manager) => manager.manifest.test(manifest));
    const own = posix.dirname(manifest);
    for (const root of foldersAbove(manifest)) {
      for (const manager of managers) {
        const lockfile = manager.lockfiles.map((name) => posix.join(root, name)).find((file) => files.has(file));
        if (!lockfile || manager.writes?.(await read(lockfile)) === false) continue;
        const atRoot = [posix.join(root, posix.basename(manifest)), lockfile];
        const isWorkspace = async (): Promise<boolean> =>
          (await Promise.all(atRoot.map(read))).some((text) => manager.workspace?.test(text));
        if (root === own || (await isWorkspace())) return { manager, root, lockfile };
      }
    }
    const manager = managers.find(({ unlocked }) => unlocked);
    const lockfile = manager?.unlocked === 'makes' ? posix.join(own, manager.lockfiles[0]!) : undefined;
    return manager && { manager, root: own, lockfile };
  }

  const projects: Project[] = [];
  for (const manifest of files) {
    const isOwn = !FOREIGN.test(posix.relative(workdir, manifest).replace(/^(\.\.\/)+/, ''));
    const found = isOwn && (await projectOf(manifest));
    if (!found) continue;
    const known = projects.find(({ manager, root }) => manager === found.manager && root === found.root);
    if (known) known.manifests.push(manifest);
    else projects.push({ ...found, manifests: [manifest] });
  }
  return projects;
}

export const covers = ({ root }: Project, folder: string): boolean =>
  root === '.' || `${folder}/`.startsWith(`${root}/`);

/** The packages that a file lists. One that is broken lists none, since it may be the very fault to mend. */
export function listedIn(text: string, read: PackageManager['locked']): Dependency[] {
  try {
    return (text && read?.(text)) || [];
  } catch {
    return [];
  }
}
