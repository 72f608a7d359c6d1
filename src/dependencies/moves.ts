import type { Dependency } from '../ecosystems/package-manager.ts';
import { filesOf, listedIn, type Project } from './projects.ts';

/** A package whose version changed. It is new without `from`, and gone without `to`. */
export interface Move {
  project: Project;
  name: string;
  from?: string;
  to?: string;
  /** The manifest that declares it, or used to. Absent for one that only came with another. */
  manifest?: string;
}

type Read = (file: string) => Promise<string> | string;

/** The lockfile's versions where they moved, and else the manifests' ranges. Declared packages come first. */
export async function movesIn(project: Project, readOld: Read, readNew: Read): Promise<Move[]> {
  const { manager, manifests, lockfile } = project;
  const textsBy = async (read: Read): Promise<Map<string, string>> =>
    new Map(await Promise.all(filesOf(project).map(async (file) => [file, await read(file)] as const)));
  const sides = await Promise.all([textsBy(readOld), textsBy(readNew)]);
  const listsOf = (file: string, read = manager.locked): Dependency[][] =>
    sides.map((texts) => listedIn(texts.get(file)!, read));

  const moves = new Map((lockfile ? differences(project, listsOf(lockfile)) : []).map((move) => [move.name, move]));
  for (const manifest of manifests) {
    const lists = listsOf(manifest, manager.declared);
    for (const move of differences(project, lists)) if (!moves.has(move.name)) moves.set(move.name, move);
    for (const { name } of lists.flat()) if (moves.has(name)) moves.get(name)!.manifest ??= manifest;
  }
  return [...moves.values()].sort((a, b) => Number(!a.manifest) - Number(!b.manifest));
}

export function describeMove({ name, from, to, manifest }: Move): string {
  const what = from === undefined ? `added at ${to}` : to === undefined ? `removed, was ${from}` : `${from} -> ${to}`;
  return `${name}: ${what}${manifest ? '' : ' (not declared; a dependency of another package)'}`;
}

/** A package may be there in several versions, of which those that stayed are left out. */
function differences(project: Project, lists: Dependency[][]): Move[] {
  const [old, now] = lists.map((list) => Map.groupBy(list, ({ name }) => name));
  const versionsOf = (list: Dependency[] = []): string[] => [
    ...new Set(list.map(({ version }) => version || 'any version')),
  ];
  const only = (these: string[], others: string[]): string | undefined =>
    these.filter((version) => !others.includes(version)).join(', ') || these.join(', ') || undefined;
  return [...new Set([...now!.keys(), ...old!.keys()])].flatMap((name) => {
    const [was, is] = [versionsOf(old!.get(name)), versionsOf(now!.get(name))];
    return String(was.toSorted()) === String(is.toSorted())
      ? []
      : { project, name, from: only(was, is), to: only(is, was) };
  });
}
