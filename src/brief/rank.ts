import { importsOf } from '../ecosystems/registry.ts';
import { raise } from '../task/maps.ts';
import { type Block, blockAt, bytesOf, isTestCode } from './blocks.ts';
import { findCandidates } from './candidates.ts';
import { chancesOf } from './chances.ts';
import { changedLines, type Changes, suspicion } from './changes.ts';
import type { Clues } from './clues.ts';
import { reach } from './reach.ts';
import { USUAL_BYTES } from './selection.ts';
import type { Sources } from './sources.ts';

export interface Ranking {
  /** Of each file that was read: how near it is to the failure, from 0 to 1. */
  nearness: Map<string, number>;
  /** Of each block in those files. For source it is the chance per KB that the fault is there. */
  scores: Map<Block, number>;
  /** The failing tests, the frames of their stacks and what changed, from 0 to 1. */
  seeds: Map<Block, number>;
  /** The source that changed, if the change is a likely cause. */
  changed: Block[];
  /** Scores these blocks, given the odds with which the failure leads to each. */
  score(blocks: Block[], oddsOf: (block: Block) => number): Map<Block, number>;
  /** Whether a change to this file may be the cause. */
  isSuspect(path: string): boolean;
}

/** Below this, and outside the workdir, a changed file counts only if the failure leads to it as well. */
const SUSPECT = 0.55;
/** From this suspicion on, a change is a likely cause. A last commit of up to three files reaches it. */
const LIKELY = 0.5;

/** Scores the code around a failure by reading it. Git is slow in a large tree, so its changes are awaited as late as can be. */
export async function rank(
  clues: Clues,
  command: string,
  changing: Promise<Changes | undefined>,
  sources: Sources,
): Promise<Ranking> {
  const nearness = await findCandidates(clues, command, sources);
  const seeds = new Map(clues.blocks);

  const changes = await changing;
  const weight = changes ? suspicion(changes) : 0;
  const isSuspect = (path: string): boolean =>
    nearness.has(path) || (weight >= SUSPECT && sources.isInWorkdir(path) && !/\.(?:md|rst)$/.test(path));
  const changed = new Set<Block>();
  for (const [path, hunks] of changes?.diffs ?? []) {
    if (!isSuspect(path) || !sources.isCode(path)) continue;
    raise(nearness, path, weight);
    const blocks = await sources.blocks(path);
    for (const line of changedLines(hunks)) {
      const block = blockAt(blocks, line);
      if (block) raise(seeds, block, weight);
      if (block && weight >= LIKELY && !isTestCode(block)) changed.add(block);
    }
  }

  const blocks = await sources.blocksIn(nearness.keys());
  const reached = reach(blocks, seeds);
  // Guesses count for little when only checks fail, and for less than usual beside a likely cause.
  const doubt = clues.diagnosed.size > 0 && !clues.titles ? 0.1 : changed.size > 0 ? 0.3 : 1;
  const score: Ranking['score'] = (all, oddsOf) => {
    const chances = chancesOf(all, clues, oddsOf);
    const scoreOf = (block: Block): number => {
      if (isTestCode(block)) return (nearness.get(block.path) ?? 0) ** 0.5 * (0.02 + (reached.get(block) ?? 0));
      const known = clues.diagnosed.has(block) ? seeds.get(block)! : changed.has(block) ? 1 / changed.size : 0;
      return known + doubt * (chances.get(block) ?? 0);
    };
    return new Map(all.map((block) => [block, scoreOf(block)]));
  };
  const oddsOf = (block: Block): number =>
    (0.05 + (reached.get(block) ?? 0)) ** 1.3 * (0.1 + nearness.get(block.path)!) ** 3.5;
  return { nearness, scores: score(blocks, oddsOf), seeds, changed: [...changed], score, isSuspect };
}

/** Whether reading was enough: a small change is suspect, or all that the tests import will be shown. */
export async function isSettled({ nearness, scores, changed }: Ranking, sources: Sources): Promise<boolean> {
  if (changed.length > 0 && bytesOf(changed) <= USUAL_BYTES) return true;
  if (bytesOf([...scores.keys()].filter((block) => !isTestCode(block))) > USUAL_BYTES) return false;
  const imported = await Promise.all([...nearness.keys()].map((path) => importsOf(path, sources)));
  return imported.flat().every((path) => nearness.has(path));
}
