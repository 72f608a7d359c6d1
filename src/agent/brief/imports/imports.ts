import { posix } from 'node:path';
import type { Sources } from '../sources.ts';
import { cImports } from './c.ts';
import { goImports } from './go.ts';
import { javaImports } from './java.ts';
import { javascriptImports } from './javascript.ts';
import { pythonImports } from './python.ts';
import { rustImports } from './rust.ts';

type Reader = (
  path: string,
  text: string,
  sources: Sources,
) => (string | undefined)[] | Promise<(string | undefined)[]>;

const READERS: [RegExp, Reader][] = [
  [/^\.(?:[cm]?[jt]sx?|vue|svelte)$/, javascriptImports],
  [/^\.py$/, pythonImports],
  [/^\.go$/, goImports],
  [/^\.rs$/, rustImports],
  [/^\.(?:java|kt|scala|groovy)$/, javaImports],
  [/^\.(?:c|cc|cpp|cxx|h|hh|hpp)$/, cImports],
];

/** The project's own files that a file depends on. */
export async function importsOf(path: string, sources: Sources): Promise<string[]> {
  const read = READERS.find(([extension]) => extension.test(posix.extname(path)))?.[1];
  const found = (await read?.(path, await sources.text(path), sources)) ?? [];
  return [...new Set(found)].filter((other): other is string => other !== undefined && other !== path);
}
