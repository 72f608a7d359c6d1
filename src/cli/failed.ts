import { readFile, stat } from 'node:fs/promises';
import { glob } from 'tinyglobby';
import { failuresInJunit, type Reported } from '../suite/lead.ts';
import { messageOf, UsageError } from '../task/errors.ts';

const MAX_BYTES = 64_000_000;

/** Matching no file is no error, since a red job may have ended before it wrote any. */
export async function readFailed(patterns: string[]): Promise<Reported[]> {
  const failures: Reported[][] = [];
  let bytes = 0;
  for (const file of await glob(patterns, { dot: true, ignore: ['**/node_modules/**'] })) {
    if (!/\.xml$/i.test(file)) continue;
    if ((bytes += (await stat(file)).size) > MAX_BYTES) throw new UsageError('--failed matches over 64 MB of reports.');
    try {
      failures.push(failuresInJunit(await readFile(file, 'utf8')));
    } catch (error) {
      throw new UsageError(`--failed: ${file} cannot be read: ${messageOf(error)}`);
    }
  }
  return failures.flat();
}
