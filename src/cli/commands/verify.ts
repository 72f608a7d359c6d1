import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { messageOf, UsageError } from '../../task/errors.ts';
import { MAX_PATCH_BYTES, tooLarge } from '../../workspace/change.ts';
import { pathsInPatch } from '../../workspace/patch.ts';
import { checkOutlivesRun, runCommand, type RunFlags } from './run.ts';

export async function verify(flags: RunFlags & { patch: string }): Promise<number> {
  const patch = await readPatch(flags.patch).catch((error: unknown) => {
    throw new UsageError(`${flags.patch} cannot be read as a patch: ${messageOf(error)}`);
  });
  checkOutlivesRun(flags.patch, flags);
  return (await runCommand(flags, { patch })).exitCode;
}

async function readPatch(file: string): Promise<Buffer> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error('there is no such file.');
  if (stats.size > MAX_PATCH_BYTES) throw tooLarge('It');
  const patch = await readFile(file);
  if (patch.length === 0) throw new Error('it is empty.');
  await pathsInPatch(patch);
  return patch;
}
