import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../task/task.ts';
import type { Destination } from './destination.ts';
import { signedInGit, type Git } from './signed-in-git.ts';

export const COMMITTER = { name: 'agent-run', email: 'noreply@agent-run.invalid' };

const IDENTITY = {
  GIT_AUTHOR_NAME: COMMITTER.name,
  GIT_AUTHOR_EMAIL: COMMITTER.email,
  GIT_COMMITTER_NAME: COMMITTER.name,
  GIT_COMMITTER_EMAIL: COMMITTER.email,
};

export interface ScratchGit extends Git {
  /** The same repository, with a new and empty work tree. */
  withWorkTree: () => Git;
}

/**
 * Git in a temporary bare repository, for as long as `use` runs. It has no hooks, no filters and none of a
 * checkout's configuration, so nothing from the project can run beside the write token.
 */
export async function withScratchGit<Value>(
  { destination, env, cwd }: { destination: Destination; env: Environment; cwd: string },
  use: (git: ScratchGit) => Promise<Value>,
): Promise<Value> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'agent-run-publish-'));
  const dir = path.join(folder, 'git');
  const own = { ...env, ...IDENTITY, GIT_DIR: dir, GIT_INDEX_FILE: path.join(dir, 'index') };
  const gitIn = (cwd: string, workTree?: string): Git =>
    signedInGit(destination, { ...own, GIT_WORK_TREE: workTree }, cwd);
  const withWorkTree = (): Git => gitIn(mkdtempSync(path.join(folder, 'tree-')), '.');
  const git = Object.assign(gitIn(cwd), { withWorkTree });

  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  process.once('exit', remove);
  try {
    const heads = await git(['ls-remote', '--heads', '--', destination.url]);
    const format = /^[0-9a-f]{64}\t/.test(heads) ? 'sha256' : 'sha1';
    await git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    mkdirSync(path.join(dir, 'info'));
    writeFileSync(path.join(dir, 'info/attributes'), '* -filter\n');
    return await use(git);
  } finally {
    process.off('exit', remove);
    remove();
  }
}

/** Makes a commit by agent-run, and gives its id. */
export function commitTree(git: Git, tree: string, parent: string, message: string): Promise<string> {
  return git(['commit-tree', '--no-gpg-sign', '-p', parent, tree], message);
}
