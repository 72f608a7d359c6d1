// What a path alone says about a file.
import { posix } from 'node:path';
import { ancestorsOf, type Block } from './blocks.ts';

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|scala|groovy|c|cc|cpp|cxx|h|hh|hpp|cs|fs|rb|php|swift|dart|exs?|erl|hs|ml|clj|lua|p[lm]|t|r|jl|zig|tcl|sh|bash|bats)$/i;
const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third_party|site-packages)\/|\.min\.js$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|t)\//;
const TEST_NAME =
  /(?:^|[/._-])(?:tests?|spec)\.\w+$|(?:^|\/)(?:test[_-][^/]*|conftest\.py)$|\w(?:Tests?|Spec|IT)\.\w+$/;

export const isCode = (path: string): boolean => CODE.test(path) && !NOT_OURS.test(path);
export const isTest = (path: string): boolean => TEST_FOLDER.test(path) || TEST_NAME.test(path);

/** Rust keeps its tests in a module of the file that they test. */
export function isTestCode(block: Block): boolean {
  return (
    isTest(block.path) ||
    [block, ...ancestorsOf(block)].some(({ kind, name }) => kind === 'type' && /^tests?$/.test(name!))
  );
}

/** A file's name without its folder and its last extension. */
export function stemOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(0, dot) : name;
}

/** `path`'s folder and each one above it, the root last. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [folder] : [folder, ...foldersAbove(folder)];
}

/** Of several files, the one that shares the longest path with `to`, and then the shortest. */
export function nearest(paths: readonly string[], to: string): string | undefined {
  for (const folder of foldersAbove(to)) {
    const inside = paths.filter((path) => folder === '.' || path.startsWith(`${folder}/`));
    if (inside.length > 0) return inside.reduce((best, path) => (path.length < best.length ? path : best));
  }
}
