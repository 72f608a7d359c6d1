import { PatchError } from '../workspace/change.ts';
import { changesOfPatches } from '../workspace/patch.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Patch, Proposal } from './evidence.ts';

/** A patch before anything is known of it. */
export interface Offer extends Pick<Patch, 'origin' | 'diff' | 'changes' | 'explanation' | 'review'> {
  /** The files and folders that its author unlocked. */
  unlocked?: Proposal['unlocked'];
  /** Why it does not apply, if so. */
  problem?: string;
}

/** What is verified is what the patch's bytes do to the tree. `paths` are its files, where they are already known. */
export async function offerOfDiff(tree: Tree, diff: Buffer, origin: Patch['origin'], paths?: string[]): Promise<Offer> {
  try {
    return { origin, diff, changes: await changesOfPatches(tree, [diff], paths) };
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    return { origin, diff, changes: [], problem: error.message };
  }
}
