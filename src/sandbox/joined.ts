// An overlay cannot rename a folder that it started with, and nothing can be renamed or linked from one mount to another.
// So a joined sandbox has the tree, /tmp and the home folder as plain folders of its root, and fills them when it starts.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Mount, watchChanges } from '../workspace/copier.ts';
import { isWithin, realPath } from '../workspace/paths.ts';
import { type Box, RUNTIME } from './backend.ts';
import { startJob } from './job.ts';
import COPY from './joined.sh' with { type: 'text' };
import { withArguments } from './quote.ts';
import { SYSTEM_PATH } from './system-path.ts';

/** Where the usual mount of each joined path is put instead. The tree is the first. */
export const aside = (index: number): string => `${RUNTIME}/aside/${index}`;

/** `root` is the host's folder for the sandbox's root. */
export function joinMounts(mounts: readonly Mount[], paths: readonly string[], root: string): Mount[] {
  for (const path of paths) mkdirSync(join(root, path), { recursive: true });
  const others = mounts.filter(({ path }) => !paths.includes(path));
  // A path inside another mount, as a tree under /usr is, would be hidden by it, and so keeps a mount of its own.
  const covered = paths.filter((path) => others.some((other) => isWithin(other.path, path)));
  return [
    ...['/', ...covered].map((path): Mount => ({ kind: 'writable', path, source: join(root, path) })),
    ...paths.map((path, index) => ({ ...mounts.findLast((mount) => mount.path === path)!, path: aside(index) })),
    ...others,
  ];
}

/** Fills the folders of a sandbox that was started with `joinMounts`. It copies from within, where no link can lead out. */
export async function fill(box: Box, mounts: readonly Mount[], paths: readonly string[], root: string): Promise<Box> {
  async function copyAll(ends: (path: string, usual: string) => string[]): Promise<void> {
    for (const [index, path] of paths.entries()) {
      const inner = mounts.filter((mount) => mount.path !== path && isWithin(path, mount.path));
      const skipped = inner.map((mount) => mount.path.slice(path.length));
      const script = `PATH=${SYSTEM_PATH}:$PATH; ${withArguments(COPY, ...ends(path, aside(index)), ...skipped)}`;
      let errors = '';
      const onStderr = (chunk: Buffer): void => void (errors = (errors + chunk.toString()).slice(-500));
      const { code } = await startJob(box.supervisor, box.pipes, script, { onStderr }).exited;
      if (code !== 0) throw new Error(`Could not copy ${path}: ${errors.trim()}`);
    }
  }
  await copyAll((path, usual) => [usual, path]);
  const tree = join(root, box.root);
  const changes = await watchChanges(tree);
  return {
    ...box,
    isLight: false,
    touched: () => (realPath(tree) === tree ? changes() : Promise.reject(new Error(`${box.root} was moved away.`))),
    keep: () => copyAll((path, usual) => [path, usual, '--clear']).then(box.keep),
  };
}
