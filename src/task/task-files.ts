import fs from 'node:fs';
import path from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { UsageError } from './errors.ts';
import { isFolder } from './folders.ts';
import { nearest } from './nearest.ts';

/** The task file that `init` writes. */
export const INIT_FILE = 'agent-run.yaml';

/** Windows PowerShell saves UTF-16, which starts with a byte order mark. */
const BY_FIRST_BYTE: Record<number, string> = { 0xff: 'utf-16le', 0xfe: 'utf-16be' };
const MAX_BYTES = 1024 * 1024;
const isTaskFile = (name: string): boolean => /\.(ya?ml|json)$/i.test(name);

/** The absolute paths that a file, a folder or a glob stands for. Throws a UsageError when there are none. */
export async function findTaskFiles(input: string, cwd: string): Promise<string[]> {
  const target = path.resolve(cwd, input);
  if (!input) throw new UsageError('an empty argument names no task file');
  if (fs.existsSync(target)) {
    if (!fs.statSync(target).isDirectory()) return [target];
    const names = fs.readdirSync(target).filter((name) => isTaskFile(name) && !name.startsWith('.'));
    if (names.length === 0) throw new UsageError('this folder has no .yaml, .yml or .json file');
    return names.sort().map((name) => path.join(target, name));
  }
  if (!isDynamicPattern(input)) throw new UsageError(`no such file or folder${suggest(input, target)}`);
  const matches = await glob(input, { cwd, absolute: true, expandDirectories: false, ignore: ['**/node_modules/**'] });
  const files = matches.filter(isTaskFile);
  if (files.length === 0) throw new UsageError('no .yaml, .yml or .json file matches');
  return files.sort();
}

export function readTaskFile(file: string): string {
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new UsageError('is not a regular file');
  if (stats.size > MAX_BYTES) throw new UsageError('is larger than 1 MB, the limit for a task file');
  const bytes = fs.readFileSync(file);
  try {
    return new TextDecoder(BY_FIRST_BYTE[bytes[0]!] ?? 'utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new UsageError('is not UTF-8 or UTF-16 text. Save it as UTF-8');
  }
}

function suggest(input: string, target: string): string {
  const folder = path.dirname(target);
  const names = isFolder(folder) ? fs.readdirSync(folder) : [];
  const stem = (name: string): string => name.replace(/\.(ya?ml|json)$/i, '');
  const files = names.filter(isTaskFile);
  const near = nearest(stem(path.basename(target)), files.map(stem), 2);
  const meant = files.find((name) => stem(name) === near);
  return meant ? `. Did you mean ${path.join(path.dirname(input), meant)}?` : '';
}
