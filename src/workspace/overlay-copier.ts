import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Copier, DELETED, type Mount } from './copier.ts';
import type { Frozen } from './frozen.ts';
import { linkFiles } from './link-files.ts';
import { writeMaskLayer } from './mask.ts';
import { overlayChanges } from './overlay-changes.ts';
import type { Volume } from './volumes.ts';
import { entriesOf } from './walk.ts';
import { type WhiteOut, whiteoutsIn } from './whiteouts.ts';

/**
 * Copies as overlay mounts. From the bottom up, a volume is its source, a screen that leaves of that only the live
 * paths, its snapshot, its mask, what `setup` wrote, and a new layer.
 */
export async function overlayCopier(volumes: readonly Volume[], home: string): Promise<Copier> {
  const whiteOut = await whiteoutsIn(home);
  const screens = volumes.map(
    ({ frozen }, index) => frozen && screenOf(frozen, join(home, `screen-${index}`), whiteOut),
  );
  const stacks = volumes.map((volume, index) => {
    const { source, frozen, mask } = volume;
    const layers = [source, screens[index]?.layer, frozen?.copy].filter((layer) => layer !== undefined);
    if (!mask?.size) return { volume, layers };
    writeMaskLayer(mask, join(home, `mask-${index}`), layers, whiteOut);
    return { volume, layers: [...layers, join(home, `mask-${index}`)] };
  });
  const refresh = (): void => screens.forEach((screen) => screen?.refresh());
  const { mask = [] } = volumes.find(({ kind }) => kind === 'tree')!;
  return copierOf(stacks, new Set([...mask].flatMap(([path, content]) => (content === null ? [path] : []))), refresh);
}

/** `absent` holds the paths that a layer of the tree has, and that no copy shows. */
function copierOf(
  stacks: readonly { volume: Volume; layers: string[] }[],
  absent: ReadonlySet<string>,
  refresh: () => void,
): Copier {
  const tree = stacks.find(({ volume }) => volume.kind === 'tree')!;
  return (folder, forSetup) => {
    refresh();
    const upperOf = (index: number): string => join(folder, `upper-${index}`);
    const mounts = stacks.map(({ volume: { kind, path }, layers }, index): Mount => {
      if (layers.length === 1 && (kind === 'read-only' || (kind === 'toolchain' && !forSetup))) {
        return { kind: 'read-only', path, source: layers[0]! };
      }
      const upper = { folder: upperOf(index), work: join(folder, `work-${index}`) };
      for (const each of Object.values(upper)) mkdirSync(each);
      if (layers.length === 0) return { kind: 'writable', path, source: upper.folder };
      return { kind: 'overlay', path, layers: [...layers], upper };
    });
    const touched = (view: string): Promise<Map<string, string>> =>
      overlayChanges({ upper: upperOf(stacks.indexOf(tree)), layers: tree.layers, absent, view });
    return {
      mounts,
      touched,
      refresh,
      async keep(view) {
        const nowAbsent = new Set(absent);
        for (const [path, stamp] of await touched(view)) {
          if (stamp === DELETED) nowAbsent.add(path);
          else nowAbsent.delete(path);
        }
        const higher = stacks.map((stack, index) =>
          entriesOf(upperOf(index)).length > 0 ? { ...stack, layers: [...stack.layers, upperOf(index)] } : stack,
        );
        return copierOf(higher, nowAbsent, refresh);
      },
      async keepOnly(paths, home) {
        const higher = stacks.map(async (stack, index) => {
          const layer = join(home, String(index));
          const isUsed = await linkFiles(paths, stack.volume.path, upperOf(index), layer);
          return isUsed ? { ...stack, layers: [...stack.layers, layer] } : stack;
        });
        return copierOf(await Promise.all(higher), absent, refresh);
      },
    };
  };
}

/** An overlay cannot take a part of a folder, so each thing that the user puts beside a live path is blotted out. */
function screenOf(frozen: Frozen, layer: string, whiteOut: WhiteOut): { layer: string; refresh: () => void } {
  const screened = new Set<string>();
  // A mounted overlay remembers which layers have a folder.
  for (const folder of frozen.approaches) mkdirSync(join(layer, folder), { recursive: true });
  const refresh = (): void => {
    for (const path of frozen.strays().filter((each) => !screened.has(each))) {
      screened.add(path);
      whiteOut(layer, path);
    }
  };
  return { layer, refresh };
}
