import { ancestorsOf, type Block } from './blocks.ts';
import { raise } from './evidence.ts';
import { groupBy, isTest } from './sources.ts';
import { identifiersIn, wordsIn } from './words.ts';

/** What is left of a block's weight one call further on. */
const DECAY = 0.8;
const NEGLIGIBLE = 0.05;
const MAX_WORDS = 60;
const RUNS_UNNAMED =
  /^(?:constructor|__\w+__|new|init|initialize|fmt|from_str|from|next|default|eq|cmp|partial_cmp|toString|equals|hashCode|compareTo|String|Error|set[uU]p\w*)$/;
const DEFAULT_EXPORT = /^(?:module\.exports ?=|export default )/m;
const HOOK = /^\s*(?:@Before|before(?:Each|All)?\()/m;
const COMMENT = /\/\*[^]*?(?:\*\/|$)|(?:^|\s)(?:\/\/|# ).*|"""[^]*?(?:"""|$)/g;

/**
 * Scores each block by two signs: how closely the failing code reaches it through the names that it uses,
 * and how many of the failure's rarer words it holds.
 */
export function scoreBlocks(
  blocks: Block[],
  seeds: Map<Block, number>,
  nearness: Map<string, number>,
  failure: string,
): Map<Block, number> {
  const reached = reach(blocks, seeds, nearness);
  const clues = [failure, ...[...seeds.keys()].filter(isTestCode).map((block) => block.text)];
  const likenesses = likeness(
    blocks.filter((block) => !isTestCode(block)),
    clues.join('\n'),
  );
  return new Map(
    blocks.map((block) => {
      const signs = (reached.get(block) ?? 0) + 0.5 * (likenesses.get(block) ?? 0);
      return [block, nearness.get(block.path)! ** 0.5 * signs];
    }),
  );
}

/** Rust keeps its tests in a module of the file that they test. */
export function isTestCode(block: Block): boolean {
  return (
    isTest(block.path) ||
    [block, ...ancestorsOf(block)].some(({ kind, name }) => kind === 'type' && /^tests?$/.test(name!))
  );
}

function reach(blocks: Block[], seeds: Map<Block, number>, nearness: Map<string, number>): Map<Block, number> {
  const declaring = groupBy(
    blocks.filter(({ kind }) => kind && kind !== 'test'),
    (block) => block.name,
  );
  const reached = new Map<Block, number>();
  const waiting = new Map(seeds);
  // Whoever imports a default export chooses its name.
  for (const block of blocks.filter(({ text }) => DEFAULT_EXPORT.test(text))) {
    raise(waiting, block, nearness.get(block.path)! * 0.6);
  }

  // In bands of falling weight, so that each block is visited once, by about its best route.
  for (let floor = 1; floor > NEGLIGIBLE; floor *= 0.9) {
    for (const [block, weight] of waiting) {
      if (weight < floor) continue;
      waiting.delete(block);
      reached.set(block, weight);
      const offer = (other: Block, share: number): void => {
        if (!reached.has(other)) raise(waiting, other, weight * share);
      };
      for (const child of block.children) offer(child, shareOf(child, block));
      if (block.parent && !block.kind) offer(block.parent, 0.7);
      for (const sibling of seeds.has(block) ? (block.parent?.children ?? []) : []) {
        if (HOOK.test(sibling.text) || /^set[uU]p/.test(sibling.name ?? '')) offer(sibling, DECAY);
      }
      for (const name of identifiersIn(block.text.replace(COMMENT, ''))) {
        const targets = (declaring.get(name) ?? []).filter((other) => isTestCode(block) || !isTestCode(other));
        const isLocal = targets.some((other) => other.path === block.path && other !== block && other.kind !== 'value');
        for (const other of targets) {
          const rivals =
            other.path === block.path ? targets.filter(({ path }) => path === block.path).length : targets.length;
          offer(other, (DECAY * (isLocal && other.path !== block.path ? 0.6 : 1)) / rivals ** 0.3);
        }
      }
    }
  }
  return reached;
}

/** A function's statements run with it, and a type's constructors and operators do, but not its other members. */
function shareOf(child: Block, parent: Block): number {
  if (child.kind === 'test') return 0;
  if (parent.kind !== 'type') return child.kind ? 0.7 : 0.95;
  if (child.kind !== 'function') return 0.5;
  return child.name === parent.name || RUNS_UNNAMED.test(child.name!) ? 0.7 : isTestCode(child) ? 0 : 0.25;
}

/** From 0 to 1. A word counts for more the fewer blocks hold it, and for less in a long block. */
function likeness(blocks: Block[], clues: string): Map<Block, number> {
  const texts = blocks.map((block) => block.text.toLowerCase());
  const sums = texts.map(() => 0);
  for (const word of [...wordsIn(clues)].slice(0, MAX_WORDS)) {
    const holders: number[] = [];
    texts.forEach((text, index) => text.includes(word) && holders.push(index));
    const rarity = Math.log((blocks.length + 1) / holders.length);
    for (const index of holders) sums[index]! += rarity * (blocks[index]!.name?.toLowerCase().includes(word) ? 2 : 1);
  }
  const scores = sums.map((sum, index) => sum / (400 + texts[index]!.length) ** 0.3);
  const best = scores.reduce((a, b) => Math.max(a, b), Number.EPSILON);
  return new Map(blocks.map((block, index) => [block, scores[index]! / best]));
}
