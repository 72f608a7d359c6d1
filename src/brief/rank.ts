import { importsOf } from '../ecosystems/registry.ts';
import { raise } from '../task/maps.ts';
import { ancestorsOf, type Block, blockAt, bytesOf, isTestCode, totalsOf } from './blocks.ts';
import { findCandidates } from './candidates.ts';
import { changedLines, type Changes, suspicion } from './changes.ts';
import type { Clues } from './clues.ts';
import { likeness } from './likeness.ts';
import { reach } from './reach.ts';
import { USUAL_BYTES } from './selection.ts';
import type { Sources } from './sources.ts';

export interface Ranking {
  /** Of each file that was read: how near it is to the failure, from 0 to 1. */
  nearness: Map<string, number>;
  /** Of each block in those files. */
  scores: Map<Block, number>;
  /** The failing tests, the frames of their stacks and what changed, from 0 to 1. */
  seeds: Map<Block, number>;
  /** The source that changed, if the change is a likely cause. */
  changed: Block[];
  /** The words of the failures and of their tests. */
  wording: string;
  /** Whether a change to this file may be the cause. */
  isSuspect(path: string): boolean;
}

/** Below this, and outside the workdir, a changed file counts only if the failure leads to it as well. */
const SUSPECT = 0.55;
/** From this suspicion on, a change is a likely cause. A last commit of up to three files reaches it. */
const LIKELY = 0.5;
/** What a block is worth for no more than being in a file that was read. */
const IMPORTED = 0.02;
const BRANCH = /^[ \t}]*(?:if|elif|else|for|while|case|match|switch)\b/gm;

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
    // Two signs that agree are worth more than either.
    const near = nearness.get(path);
    nearness.set(path, near ? 1 - (1 - near) * (1 - weight) : weight / 2);
    const blocks = await sources.blocks(path);
    for (const line of changedLines(hunks)) {
      const block = blockAt(blocks, line);
      if (block) raise(seeds, block, weight);
      if (block && weight >= LIKELY && !isTestCode(block)) changed.add(block);
    }
  }

  const blocks = await sources.blocksIn(nearness.keys());
  const wording = [clues.text, ...[...seeds.keys()].filter(isTestCode).map((block) => block.text)].join('\n');
  const [reached, alike] = [reach(blocks, seeds), likeness(blocks, wording)];
  const branches = totalsOf(blocks, ({ text }) => text.match(BRANCH)?.length ?? 0);
  const scoreOf = (block: Block): number => {
    const signs = nearness.get(block.path)! ** 0.5 * (IMPORTED + (reached.get(block) ?? 0) + (alike.get(block) ?? 0));
    if (isTestCode(block)) return signs;
    // A fault is seldom in a function that decides nothing, and few guesses are as good as a frame or a small change.
    const outer = [block, ...ancestorsOf(block)].findLast(({ kind }) => kind === 'function') ?? block;
    const guess = 0.6 * signs * Math.min(1, (1 + branches.get(outer)!) / 9) ** 0.3;
    return Math.max(guess, clues.blocks.get(block) ?? 0, changed.has(block) ? changed.size ** -0.25 : 0);
  };
  const scores = new Map(blocks.map((block) => [block, scoreOf(block)]));
  return { nearness, scores, seeds, changed: [...changed], wording, isSuspect };
}

/** Whether reading was enough: a small change is suspect, or all that the tests import will be shown. */
export async function isSettled({ nearness, scores, changed }: Ranking, sources: Sources): Promise<boolean> {
  if (changed.length > 0 && bytesOf(changed) <= USUAL_BYTES) return true;
  if (bytesOf([...scores.keys()].filter((block) => !isTestCode(block))) > USUAL_BYTES) return false;
  const imported = await Promise.all([...nearness.keys()].map((path) => importsOf(path, sources)));
  return imported.flat().every((path) => nearness.has(path));
}
