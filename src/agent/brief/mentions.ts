import { posix } from 'node:path';
import { nearest } from './paths.ts';
import type { Sources } from './sources.ts';

export interface Place {
  path: string;
  /** From 1. */
  line?: number;
}

/** A file name, then a line as runners and compilers write it: `:12`, `", line 12`, `(12,3)`, `:line 12`, ` line 12`. */
const MENTION = /(?<![\w@+./-])([\w@+./-]{1,300}\.[a-z]\w{0,6})\b(?:(?:"?,? line |:line |:\[?|\()(\d+))?/gi;
/** A JVM frame has the file's name alone, and its folder as the package. */
const JVM_FRAME = /\bat (?:[\w.@]+\/+)?((?:[a-z_]\w*\.)+)[\w$.<>]+\((\w+\.\w+):(\d+)\)/g;

/** The project's files that a text names, in order: stack frames, compiler errors, paths in a command. */
export function placesIn(text: string, sources: Sources, near = posix.join(sources.workdir, '_')): Place[] {
  const plain = text.replace(
    JVM_FRAME,
    (_, scope: string, file, line) => `${scope.replaceAll('.', '/')}${file}:${line}`,
  );
  const resolved = new Map<string, string | undefined>();
  const places: Place[] = [];
  for (const [, name = '', line] of plain.matchAll(MENTION)) {
    if (!resolved.has(name)) resolved.set(name, resolve(name, line !== undefined, sources, near));
    const path = resolved.get(name);
    if (path) places.push({ path, line: line ? Number(line) : undefined });
  }
  return places;
}

function resolve(name: string, hasLine: boolean, sources: Sources, near: string): string | undefined {
  const bases = [posix.dirname(near), sources.workdir, '.'];
  const exact = bases.map((base) => posix.join(base, name)).find((path) => sources.has(path));
  if (exact || name.startsWith('/') || !(hasLine || name.includes('/'))) return exact;
  return nearest(sources.endingWith(name.replace(/^(?:\.\.?\/)+/, '')), near);
}
