import { dirname, join, relative } from 'node:path';
import type { Frozen } from './frozen.ts';
import { disguiseInGit } from './git-disguise.ts';
import { borrowedObjects, gitFoldersOf, maskGitFolder } from './git-mask.ts';
import type { Mask } from './mask.ts';
import { isWithin, lineage } from './paths.ts';
import type { Tree } from './tree.ts';

/** A folder that a sandbox sees. Nothing written to it reaches the host. */
export interface Volume {
  /**
   * `tree`: the project. `private`: a folder that is always copied, as the tree is. `cache`: writable where that
   * costs nothing. `toolchain`: writable only for `setup`. `read-only`: never writable, and may be a file.
   */
  kind: 'tree' | 'private' | 'cache' | 'toolchain' | 'read-only';
  /** Where the sandbox sees it. */
  path: string;
  /** The host's folder; without one the volume starts empty. */
  source?: string;
  /** Stands in for `source`, but for its live paths. */
  frozen?: Frozen;
  mask?: Mask;
  /** Folders whose files a real copy gets as well. */
  above?: string[];
}

/** The tree without its hidden files and git's tokens, then the git folders outside it that it needs. */
export async function treeVolumes(tree: Tree, scratch: string): Promise<Volume[]> {
  const { root, snapshot } = tree;
  const volumes: Volume[] = [{ kind: 'tree', path: root, source: root, frozen: snapshot.tree, mask: new Map() }];
  const volumeOf = (path: string): Volume | undefined => volumes.find((volume) => isWithin(volume.path, path));
  const setMask = (path: string, content: string | Uint8Array | null): void => {
    const volume = volumeOf(path);
    volume?.mask?.set(relative(volume.path, path), content);
  };
  for (const path of tree.hidden) setMask(join(root, path), null);

  const ownerOf = (path: string): string => lineage(dirname(path)).find((f) => tree.repositories.includes(f)) ?? '';
  for (const repository of tree.repositories) {
    const checkout = join(root, repository);
    const folders = gitFoldersOf(checkout);
    // Only the root may lead outside: a `.git` file further down is no reason to show another repository.
    if (!folders || (repository && !volumeOf(folders.common))) continue;
    const { common } = folders;
    if (!volumeOf(common))
      volumes.push({ kind: 'private', path: common, source: common, frozen: snapshot.outerGit, mask: new Map() });
    for (const path of repository ? [] : borrowedObjects(folders)) {
      if (!volumeOf(path)) volumes.push({ kind: 'read-only', path, source: path });
    }
    for (const [path, content] of maskGitFolder(common)) setMask(join(common, path), content);

    const ours = tree.hidden.filter((path) => ownerOf(path) === repository && !tree.credentials.includes(path));
    if (ours.length === 0) continue;
    const names = ours.map((path) => relative(checkout, join(root, path)));
    const disguise = await disguiseInGit(names, {
      git: snapshot.gitIn(repository),
      folders,
      copyOf: snapshot.copyOf,
      scratch,
    });
    for (const [path, content] of disguise) setMask(path, content);
  }
  return volumes;
}
