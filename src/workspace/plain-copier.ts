import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { type Copier, type Mount, watchChanges } from './copier.ts';
import { linkFiles } from './link-files.ts';
import { type Mask, writeMaskFiles } from './mask.ts';
import { lineage } from './paths.ts';
import type { Volume } from './volumes.ts';
import { childPath, entriesOf, statsOf, walk } from './walk.ts';

const NAMES_PER_COMMAND = 500;

/** A folder, and where its copy is. */
export interface Move {
  from: string;
  to: string;
}

interface Options {
  signal: AbortSignal;
  /** Changes fresh copies before they count as clean. */
  adjust?: (moves: Move[]) => Promise<void>;
}

/** Real copies, for where overlays do not work. Caches and toolchains are too large to copy, and stay read-only. */
export function plainCopier(volumes: readonly Volume[], { signal, adjust }: Options): Copier {
  // `setup` downloads into the caches, so it gets empty ones that it can write.
  const emptied = (volume: Volume): Volume =>
    volume.kind === 'cache' ? { kind: 'private', path: volume.path } : volume;
  return async (folder, forSetup) => {
    const bases = forSetup ? volumes.map(emptied) : volumes;
    const placeOf = (index: number): string => join(folder, `copy-${index}`, basename(volumes[index]!.path));
    const isCopied = ({ kind }: Volume): boolean => kind === 'tree' || kind === 'private';
    const moves: Move[] = [];
    for (const [index, volume] of bases.entries()) {
      if (!isCopied(volume)) continue;
      const { source, frozen, mask = new Map() as Mask } = volume;
      mkdirSync(placeOf(index), { recursive: true });
      const copy = (from: string, skipped: string[] = []): Promise<void> =>
        copyExcept(new Set([...mask.keys(), ...skipped]), { from, to: placeOf(index) }, signal);
      if (source) await copy(source, frozen?.superseded());
      if (frozen) await copy(frozen.copy);
      for (const layer of volume.above ?? []) {
        await makeRoomFor(layer, placeOf(index));
        await copy(layer);
      }
      writeMaskFiles(mask, placeOf(index));
      if (source) moves.push({ from: source, to: placeOf(index) });
    }
    await adjust?.(moves);
    return {
      mounts: bases.map((volume, index): Mount => {
        if (isCopied(volume)) return { kind: 'writable', path: volume.path, source: placeOf(index) };
        return { kind: 'read-only', path: volume.path, source: volume.source! };
      }),
      touched: await watchChanges(placeOf(bases.findIndex(({ kind }) => kind === 'tree'))),
      keep() {
        const kept = bases.map((each, index) =>
          isCopied(each) ? { ...each, source: placeOf(index), frozen: undefined, mask: undefined, above: [] } : each,
        );
        return plainCopier(kept, { signal, adjust });
      },
      async keepOnly(paths, home) {
        const kept = bases.map(async (each, index) => {
          const layer = join(home, String(index));
          const isUsed = await linkFiles(paths, each.path, placeOf(index), layer);
          return isUsed ? { ...each, above: [...(each.above ?? []), layer] } : each;
        });
        return plainCopier(await Promise.all(kept), { signal, adjust });
      },
    };
  };
}

/** Removes the files and links of `target` whose place the layer takes. `cp` would write through a link, to anywhere on the host. */
function makeRoomFor(layer: string, target: string): Promise<void> {
  return walk(layer, (folder, entries) => {
    for (const path of entries.map(({ name }) => join(target, folder, name)))
      if (statsOf(path)?.isDirectory() === false) rmSync(path);
    return entries;
  });
}

/** Skipped paths are never copied, not even for a moment. `cp` takes each folder that holds none of them whole. */
export async function copyExcept(
  skipped: ReadonlySet<string>,
  { from: source, to: target }: Move,
  signal: AbortSignal,
): Promise<void> {
  const mixed = new Set([...skipped].flatMap((path) => lineage(dirname(path))));
  const copyFolder = async (folder: string): Promise<void> => {
    const whole: string[] = [];
    for (const entry of entriesOf(join(source, folder))) {
      const path = childPath(folder, entry.name);
      if (skipped.has(path) || entry.isSocket()) continue;
      if (!mixed.has(path)) whole.push(join(source, path));
      // A link on the way to a masked file is left out, since writing that file would go through it.
      else if (entry.isDirectory()) {
        mkdirSync(join(target, path), { recursive: true });
        await copyFolder(path);
      }
    }
    while (whole.length > 0) await copyInto(whole.splice(0, NAMES_PER_COMMAND), join(target, folder), signal);
  };
  await copyFolder('');
}

async function copyInto(paths: string[], target: string, cancelSignal: AbortSignal): Promise<void> {
  // Times are kept, or build tools would redo everything. Owners are not: the copy is the sandbox's to write.
  const flags = process.platform === 'linux' ? ['-dR', '--preserve=mode,timestamps', '--reflink=auto'] : ['-pPR'];
  const { failed, stderr, shortMessage } = await execa('cp', [...flags, ...paths, target], {
    env: { LC_ALL: 'C' },
    cancelSignal,
    reject: false,
  });
  cancelSignal.throwIfAborted();
  // What the user cannot read, or deletes meanwhile, is not there for their own tests either.
  const problem = stderr
    .split('\n')
    .find((line) => !/(Permission denied|No such file or directory|socket.*)$/.test(line));
  if (failed && (problem !== undefined || !existsSync(target))) {
    throw new Error(`Could not copy the project: ${problem || shortMessage}`);
  }
}
