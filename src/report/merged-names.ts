import path from 'node:path';
import { folderKey } from '../task/name.ts';
import type { Result } from '../transcript/format.ts';

/** A result as its own folder has it. */
export interface Entry {
  result: Result;
  repository?: string;
  /** Absent when the result stands in for one that never came. */
  dir?: string;
}

export function ownName({ origin, name }: Result): string {
  return origin?.name ?? name;
}

/** Each entry's name in the merged folder: its own where that is unique, or else with its repository's in front. */
export function mergedNames(entries: Entry[]): string[] {
  const uses = Map.groupBy(entries, ({ result }) => folderKey(ownName(result)));
  const taken = new Set(uses.keys());
  return entries.map(({ result, repository, dir }) => {
    const own = ownName(result);
    if (uses.get(folderKey(own))?.length === 1) return own;
    const wanted = asName(`${repository ?? path.basename(path.resolve(dir ?? 'missing'))}-${own}`);
    let name = wanted;
    for (let nth = 2; taken.has(folderKey(name)); nth++) name = `${wanted}-${nth}`;
    taken.add(folderKey(name));
    return name;
  });
}

/** Any text as the name of a task, with room for a number after it. */
export function asName(text: string): string {
  const plain = text.replace(/[^\p{L}\p{N}_@+]+/gu, '-').replace(/^-+/, '');
  return (
    Buffer.from(plain)
      .toString('utf8', 0, 110)
      .replace(/\ufffd+$/, '') || 'results'
  );
}
