import { type Block, isTestCode } from './blocks.ts';
import { wordsIn } from './words.ts';

const MAX_WORDS = 60;

/**
 * How much of the clues' wording each block of source holds, from 0 to 1. A word counts for more the fewer blocks hold it,
 * twice in a block's name, and for less in a long block.
 */
export function likeness(all: Block[], clues: string): Map<Block, number> {
  const blocks = all.filter((block) => !isTestCode(block) && !block.isDoc);
  const entries = blocks.map((block) => ({ block, text: block.text.toLowerCase(), sum: 0 }));
  for (const word of [...wordsIn(clues)].slice(0, MAX_WORDS)) {
    const holders = entries.filter(({ text }) => text.includes(word));
    const rarity = Math.log((blocks.length + 1) / holders.length);
    for (const entry of holders) entry.sum += rarity * (entry.block.name?.toLowerCase().includes(word) ? 2 : 1);
  }
  const scores = entries.map(({ sum, text }) => sum / (400 + text.length) ** 0.3);
  const best = scores.reduce((a, b) => Math.max(a, b), Number.EPSILON);
  return new Map(blocks.map((block, index) => [block, scores[index]! / best]));
}
