import fs from 'node:fs';
import path from 'node:path';

/** The nearest folder at or above `folder` that is a repository, a worktree or a submodule. */
export function gitRootOf(folder: string): string | undefined {
  const marker = path.join(folder, '.git');
  if (fs.existsSync(path.join(marker, 'HEAD')) || (fs.existsSync(marker) && fs.statSync(marker).isFile()))
    return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : gitRootOf(parent);
}

export const isFolder = (dir: string): boolean => fs.existsSync(dir) && fs.statSync(dir).isDirectory();

/** A folder as a command at the root of its repository names it. One in no repository keeps its whole path. */
export function fromRoot(folder: string): string {
  const whole = path.resolve(folder);
  const root = gitRootOf(path.dirname(whole));
  return root ? path.relative(root, whole) : whole;
}
