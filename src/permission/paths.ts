import path from 'node:path';

/** Stands for the home folder, whose real path the gate has no need of. */
const HOME = '/home/~';
const ANY_HOME = /^\/(?:root|(?:home|Users)\/[^/]+)(?=\/|$)/;

/** Where a `cd` leads when that cannot be told. It is deep, so that `..` does not make it the root. */
export const SOMEWHERE = '/?'.repeat(16);

/** The absolute path that a command's word names, by its spelling alone. */
export function absolute(directory: string, word: string): string {
  return path.resolve(directory, word.replace(/^~[+-]\d*/, SOMEWHERE).replace(/^~[^/]*/, HOME));
}

/** The form that effects use: relative inside `root`, `~/…` in anyone's home folder, and else absolute. */
export function place(root: string, file: string): string {
  if (file === root) return '.';
  if (file.startsWith(`${root}/`)) return `./${file.slice(root.length + 1)}`;
  return asHome(file);
}

export const isInside = (placed: string): boolean => placed.startsWith('.');
export const asHome = (file: string): string => file.replace(ANY_HOME, '~');
