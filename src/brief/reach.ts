import { ancestorsOf, type Block, isTestCode } from './blocks.ts';
import { raise } from '../task/maps.ts';
import { identifiersIn } from './words.ts';

/** What is left of a block's weight one call further on. */
const DECAY = 0.88;
const NEGLIGIBLE = 0.05;
/** A name that is declared more often than this says nothing of what is called. */
const MAX_DECLARATIONS = 100;
const SET_UP = /^\s*(?:@Before|before(?:Each|All)?\(|def set[uU]p)/m;
const COMMENT = /\/\*[^]*?(?:\*\/|$)|(?:^|\s)(?:\/\/|# ).*|"""[^]*?(?:"""|$)/g;

type Link = [to: Block, share: number];

/** How closely the seeds reach each block, from 0 to 1, by the names that one block uses and another declares. */
export function reach(blocks: Block[], seeds: Map<Block, number>): Map<Block, number> {
  const declaring = Map.groupBy(blocks, ({ kind, name }) => (kind === 'test' || name?.length === 1 ? undefined : name));
  const reached = new Map<Block, number>();
  const waiting = new Map(seeds);
  for (const parent of new Set([...seeds.keys()].map((block) => block.parent))) {
    for (const block of parent?.children ?? []) if (SET_UP.test(block.text)) raise(waiting, block, DECAY);
  }

  // In bands of falling weight, so that each block is visited once, by about its best route.
  for (let floor = 1; floor > NEGLIGIBLE; floor *= 0.9) {
    for (const [block, weight] of waiting) {
      if (weight < floor) continue;
      waiting.delete(block);
      reached.set(block, weight);
      for (const [other, share] of [...relativesOf(block), ...usedBy(block, declaring)]) {
        if (!reached.has(other)) raise(waiting, other, weight * share);
      }
    }
  }
  return reached;
}

/** A function's statements run with it. A type's fields matter to its users, and its members only may. */
function relativesOf(block: Block): Link[] {
  const shareOf = (child: Block): number => {
    if (child.kind === 'test') return 0;
    if (block.kind !== 'type') return child.kind ? 0.7 : 1;
    if (child.kind !== 'function') return 0.5;
    return isTestCode(child) ? 0 : 0.2;
  };
  const links = block.children.map((child): Link => [child, shareOf(child)]);
  return block.parent && !block.kind ? [...links, [block.parent, 0.9]] : links;
}

/** The more blocks declare a name, the less each gets; and one in the user's own file is the likeliest. */
function usedBy(block: Block, declaring: Map<string | undefined, Block[]>): Link[] {
  // Of the tests' code, a test sees what is at the top of a file, in a class, or in the groups around it.
  const isVisible = (other: Block): boolean =>
    isTestCode(other)
      ? isTestCode(block) &&
        (!other.parent || other.parent.kind === 'type' || ancestorsOf(block).includes(other.parent))
      : other.path === block.path || !ancestorsOf(other).some(({ kind }) => kind === 'function');
  const code = block.text.replace(COMMENT, '');
  const called = new Set(code.match(/(?<![\w$])[\w$]+(?=!?\(|::<)/g));
  return [...identifiersIn(code)].flatMap((name) => {
    const all = declaring.get(name) ?? [];
    const targets = all.length > MAX_DECLARATIONS ? [] : all.filter(isVisible);
    const local = targets.filter(({ path }) => path === block.path);
    return targets.map((other): Link => {
      // A function's name with no call is more often a variable's.
      const share = other.kind === 'function' && !called.has(name) ? DECAY / 2 : DECAY;
      return [other, share / (local.includes(other) ? local : targets).length ** 0.5];
    });
  });
}
