import type { SuiteRun } from '../../suite/suite-run.ts';
import { type Block, blockAt } from './blocks.ts';
import { findCandidates } from './candidates.ts';
import { changedLines, type Changes, suspicion } from './changes.ts';
import { gatherEvidence, raise } from './evidence.ts';
import { scoreBlocks } from './relevance.ts';
import { isCode, type Sources } from './sources.ts';

export interface Ranking {
  /** Of each file that was read: how near it is to the failure, from 0 to 1. */
  nearness: Map<string, number>;
  /** Of each block in those files. */
  scores: Map<Block, number>;
  /** Whether a change to this file may be the cause. */
  isSuspect(path: string): boolean;
}

/** Below this, a changed file counts only if the failure leads to it as well. */
const SUSPECT = 0.55;

export async function rank(
  run: SuiteRun,
  command: string,
  changing: Promise<Changes | undefined>,
  sources: Sources,
  steady: (text: string) => string,
): Promise<Ranking> {
  const evidence = await gatherEvidence(run, sources, steady);
  const nearness = await findCandidates(evidence, command, sources);
  const seeds = new Map(evidence.blocks);

  const changes = await changing;
  const weight = changes ? suspicion(changes) : 0;
  const isSuspect = (path: string): boolean => nearness.has(path) || (weight >= SUSPECT && !/\.(?:md|rst)$/.test(path));
  for (const [path, hunks] of changes?.diffs ?? []) {
    if (!isSuspect(path) || !isCode(path)) continue;
    // Two signs that agree are worth more than either.
    const near = nearness.get(path);
    nearness.set(path, near ? 1 - (1 - near) * (1 - weight) : weight / 2);
    const blocks = await sources.blocks(path);
    for (const line of changedLines(hunks)) {
      const block = blockAt(blocks, line);
      if (block) raise(seeds, block, weight);
    }
  }

  const blocks = await Promise.all([...nearness.keys()].map((path) => sources.blocks(path)));
  return { nearness, scores: scoreBlocks(blocks.flat(), seeds, nearness, evidence.text), isSuspect };
}
