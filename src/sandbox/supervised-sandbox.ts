import { resolve } from 'node:path';
import type { Box } from './backend.ts';
import FILE from './file.sh' with { type: 'text' };
import { startJob } from './job.ts';
import { quote, withArguments } from './quote.ts';
import type { Job, Sandbox, SpawnOptions } from './sandbox.ts';
import { SYSTEM_PATH } from './system-path.ts';

const MAX_READ_BYTES = 64 * 1024 * 1024;

const FAILURES: Record<number, [code: string, text: string]> = {
  2: ['ENOENT', 'does not exist'],
  21: ['EISDIR', 'is a folder'],
  22: ['EINVAL', 'is not a regular file'],
};

/** Files are read and written by jobs, so that a link leads no further for the runner than it does for a command. */
export function supervisedSandbox(box: Box, workdir: string, close: () => Promise<void>): Sandbox {
  const { root, scratch, env, supervisor, pipes } = box;

  function spawn(command: string, options: SpawnOptions = {}): Job {
    box.refresh?.();
    const script = commandScript(command, resolve(root, options.cwd ?? workdir), { ...env, ...options.env });
    const refusal = `echo 'A command, its folder and its variables cannot contain a NUL character.' >&2; exit 126`;
    return startJob(supervisor, pipes, script.includes('\0') ? refusal : script, options);
  }

  async function onFile(path: string, { limit, input }: { limit?: number; input?: Uint8Array }): Promise<Buffer> {
    if (path.includes('\0')) throw new Error('A path cannot contain a NUL character.');
    box.refresh?.();
    const output: Buffer[] = [];
    let errors = '';
    const script = withArguments(FILE, resolve(root, path), String(limit ?? ''));
    const { code } = await startJob(supervisor, pipes, `PATH=${SYSTEM_PATH}:$PATH; ${script}`, {
      input,
      timeout: 60_000,
      onStdout: (chunk) => output.push(chunk),
      onStderr: (chunk) => (errors += chunk.toString()),
    }).exited;
    if (code === 0) return Buffer.concat(output);
    const cause = errors.trim().split(': ').at(-1) || `exit code ${code}`;
    const [name, text] = FAILURES[code] ?? ['EIO', `cannot be ${input ? 'written' : 'read'}: ${cause}`];
    throw Object.assign(new Error(`${path} ${text}.`), { code: name });
  }

  return {
    root,
    scratch,
    env,
    spawn,
    async read(path, maxBytes = MAX_READ_BYTES) {
      const limit = Math.floor(Math.min(maxBytes, 2 ** 31));
      const content = await onFile(path, { limit: limit + 1 });
      if (content.length <= limit) return content;
      throw Object.assign(new Error(`${path} is larger than ${limit} bytes.`), { code: 'EFBIG' });
    },
    write: async (path, content) => void (await onFile(path, { input: Buffer.from(content) })),
    touched: box.touched,
    close,
  };
}

function commandScript(command: string, cwd: string, env: Record<string, string>): string {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  // Values stay off command lines, which other users can see, unless bash has no other way to set them.
  const isOdd = (assignment: string): boolean => !/^(?!(E?UID|PPID|BASHOPTS|SHELLOPTS)=)[a-z_]\w*=/i.test(assignment);
  const odd = assignments.filter(isOdd);
  return [
    `cd ${quote(cwd)} 2>/dev/null || { echo ${quote(`${cwd}: No such folder`)} >&2; exit 127; }`,
    'set -- "$shell"',
    `export ${quote(...assignments.filter((each) => !isOdd(each)))}`,
    `exec ${odd.length > 0 ? quote('/usr/bin/env', '--', ...odd) : '-a bash'} "$1" --norc -c -- ${quote(command)}`,
  ].join('\n');
}
