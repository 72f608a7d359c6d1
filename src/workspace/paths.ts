import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are normalised, and both absolute or both relative. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** The path and each folder above it, nearest first, without `/` or `.`. */
export function lineage(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...lineage(dirname(path))];
}

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  const existing = lineage(path).find((each) => existsSync(each));
  return existing ? realpathSync.native(existing) + path.slice(existing.length) : path;
}
