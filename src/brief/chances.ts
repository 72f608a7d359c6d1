import { type Block, isTestCode, textOf, wholesOf } from './blocks.ts';
import type { Clues } from './clues.ts';
import { wordsIn } from './words.ts';

const MAX_WORDS = 60;
const MAX_UNIT_BYTES = 30_000;
/** The least chance of a function on the stack, so that the crash site's callers are shown. */
const FRAME_CHANCE = 0.05;
const BRANCH = /^[ \t}]*(?:if|elif|else|for|while|case|match|switch)\b/gm;

/**
 * For each block of source, the chance per KB that the fault is in its function. `oddsOf` says how well the failure
 * leads to a block. The other weights were fitted to real fixes.
 */
export function chancesOf(blocks: Block[], clues: Clues, oddsOf: (block: Block) => number): Map<Block, number> {
  const source = blocks.filter((block) => !isTestCode(block));
  const units = [...wholesOf(source, MAX_UNIT_BYTES)].map(([head, parts]) => {
    const frame = Math.max(...parts.map((part) => clues.blocks.get(part) ?? 0));
    return { head, parts, frame, text: textOf(parts).toLowerCase() };
  });
  const likeTitles = likeness(units, clues.titles || clues.text);
  const likeTests = likeness(units, `${textOf([...clues.blocks.keys()].filter(isTestCode))}\n${clues.text}`);

  const odds = units.map(({ head, parts, frame, text }, at) => {
    // A fault is seldom in a function that decides nothing.
    const branches = text.match(BRANCH)?.length ?? 0;
    const room = (100 + text.length) ** 0.3 * (1 + branches) ** 0.7 * (head.kind === 'value' ? 2 : 1);
    return room * Math.max(...parts.map(oddsOf)) * Math.exp(2.4 * (likeTitles[at]! + likeTests[at]!) + 3 * frame);
  });
  const total = odds.reduce((sum, each) => sum + each, 0);
  const chances = new Map<Block, number>();
  for (const [at, { parts, frame, text }] of units.entries()) {
    const chance = Math.max(odds[at]! / total, FRAME_CHANCE * frame);
    for (const part of parts) chances.set(part, (1000 * chance) / (100 + text.length));
  }
  return chances;
}

/** How much of the wording each unit holds, from 0 to 1. A word counts for more the fewer hold it, and twice in a name. */
function likeness(units: { head: Block; text: string }[], wording: string): number[] {
  const entries = units.map(({ head, text }) => ({ name: head.name?.toLowerCase() ?? '', text, sum: 0 }));
  for (const word of [...wordsIn(wording)].slice(0, MAX_WORDS)) {
    const holders = entries.filter(({ text }) => text.includes(word));
    const rarity = Math.log((units.length + 1) / holders.length);
    for (const entry of holders) entry.sum += rarity * (entry.name.includes(word) ? 2 : 1);
  }
  const scores = entries.map(({ sum, text }) => sum / (400 + text.length) ** 0.3);
  const best = scores.reduce((a, b) => Math.max(a, b), Number.EPSILON);
  return scores.map((score) => score / best);
}
