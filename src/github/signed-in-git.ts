import { execa } from 'execa';
import type { Environment } from '../task/task.ts';

const TIMEOUT_MS = 600_000;

/** Resolves with the output, one character to a byte. Rejects with git's own words. */
export type Git = (args: string[], input?: Buffer | string) => Promise<string>;

/**
 * Git in `cwd`, with no hooks. It shows the token only to the origin `server`. Its settings go by environment, which
 * keeps the token out of files and process lists.
 */
export function signedInGit({ server, token }: { server: string; token?: string }, env: Environment, cwd: string): Git {
  const header = `http.${server}/.extraHeader`;
  // The empty header drops one that a checkout has stored: GitHub refuses a request with two.
  const headers = token ? ['', `Authorization: Basic ${btoa(`x-access-token:${token}`)}`] : [];
  const settings = [
    ['core.hooksPath', '/dev/null'],
    ['core.protectHFS', 'true'],
    ['core.protectNTFS', 'true'],
    ['maintenance.auto', 'false'],
    ['safe.directory', cwd],
    ...headers.map((value) => [header, value]),
  ];
  const gitEnv: Record<string, string | undefined> = { ...env, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  for (const [key, value] of settings) {
    const index = Number(gitEnv.GIT_CONFIG_COUNT ?? 0);
    gitEnv[`GIT_CONFIG_KEY_${index}`] = key;
    gitEnv[`GIT_CONFIG_VALUE_${index}`] = value;
    gitEnv.GIT_CONFIG_COUNT = String(index + 1);
  }
  const options = { cwd, env: gitEnv, extendEnv: false, stripFinalNewline: false, timeout: TIMEOUT_MS };

  return async (args, input = '') => {
    const done = await execa('git', args, { ...options, input, encoding: 'latin1', reject: false });
    if (!done.failed) return done.stdout.replace(/\n$/, '');
    // Not execa's message: it repeats the arguments, and a remote's URL may hold a password.
    const why = done.timedOut ? 'it timed out' : asText(done.stderr ?? '').trim();
    throw new Error(`git ${args[0]} failed: ${why.slice(0, 2000) || done.originalMessage}`);
  };
}

/** Git's output, read as UTF-8. */
export function asText(output: string): string {
  return Buffer.from(output, 'latin1').toString();
}
