import { stemOf } from '../ecosystems/paths.ts';
import { type Block, isTestCode, textOf, wholesOf } from './blocks.ts';
import type { Clues } from './clues.ts';
import { wordsIn } from './words.ts';

const MAX_WORDS = 60;
const MAX_UNIT_BYTES = 30_000;
/** The least chance of a function on the stack, so that the crash site's callers are shown. */
const FRAME_CHANCE = 0.05;
/** The chance that a failure has a cause of its own is at most `most`, and less where the failures far outnumber `causes`. */
const APART = { most: 0.5, causes: 3 };
/** The chance that a function crashed on a field which another had set wrong. */
const SET_ELSEWHERE = 0.1;
const BRANCH = /^[ \t}]*(?:if|elif|else|for|while|case|match|switch)\b/gm;
const FIELD = { used: /\.[\w$]+/g, set: /\.[\w$]+(?= =[^=])/g };

interface Unit {
  head: Block;
  parts: Block[];
  /** Its weight on a stack, from 0 to 1. */
  frame: number;
  /** In lower case. */
  text: string;
  /** The words of its class's and its file's names. */
  home: string[];
}

/**
 * For each block of source, the chance per KB that the fault is in its function. `oddsOf` says how well the failure
 * leads to a block. The other weights were fitted to real fixes.
 */
export function chancesOf(blocks: Block[], clues: Clues, oddsOf: (block: Block) => number): Map<Block, number> {
  const source = blocks.filter((block) => !isTestCode(block));
  const units = [...wholesOf(source, MAX_UNIT_BYTES)].map(([head, parts]): Unit => {
    const frame = Math.max(...parts.map((part) => clues.blocks.get(part) ?? 0));
    const home = [...wordsIn(`${head.parent?.name ?? ''} ${stemOf(head.path)}`)];
    return { head, parts, frame, text: textOf(parts).toLowerCase(), home };
  });
  const likeTests = likeness(units, `${textOf([...clues.blocks.keys()].filter(isTestCode))}\n${clues.text}`);
  const odds = units.map(({ head, parts, frame, text }, at) => {
    // A fault is seldom in a function that decides nothing.
    const branches = text.match(BRANCH)?.length ?? 0;
    const room = (100 + text.length) ** 0.3 * (1 + branches) ** 0.7 * (head.kind === 'value' ? 2 : 1);
    return room * Math.max(...parts.map(oddsOf)) * Math.exp(2.3 * likeTests[at]! + frame);
  });

  const together = givenTitle(units, odds, clues.titles || clues.text);
  const apart = [...new Set(clues.titles.match(/.+/g))].map((title) => givenTitle(units, odds, title));
  const share = Math.min(APART.most, APART.causes / clues.failures);
  const chances = units.map(({ frame }, at) =>
    Math.max(together[at]!, ...apart.map((each) => share * each[at]!), FRAME_CHANCE * frame),
  );
  for (const [at, chance] of [...chances.entries()].filter(([at]) => units[at]!.frame > 0)) {
    for (const setters of settersOf(units[at]!, units)) {
      for (const other of setters)
        chances[other] = Math.max(chances[other]!, (SET_ELSEWHERE * chance) / setters.length);
    }
  }
  return new Map(
    units.flatMap(({ parts, text }, at) => parts.map((part) => [part, (1000 * chances[at]!) / (100 + text.length)])),
  );
}

/** The odds as chances that add up to 1, raised for the functions, classes and files that the title speaks of. */
function givenTitle(units: Unit[], odds: number[], title: string): number[] {
  const [words, like] = [wordsIn(title), likeness(units, title)];
  const raised = units.map(({ home }, at) => {
    const likeHome = home.filter((word) => words.has(word)).length / (home.length || 1);
    return odds[at]! * Math.exp(2.7 * like[at]! + 1.2 * likeHome);
  });
  const total = raised.reduce((sum, each) => sum + each, 0);
  return raised.map((each) => each / total);
}

/** For each field that a unit uses, the places of the units in its file that assign to it. */
function settersOf({ head, text }: Unit, units: Unit[]): number[][] {
  const set = units.flatMap((other, at) =>
    other.head.path === head.path ? [...new Set(other.text.match(FIELD.set))].map((field) => ({ field, at })) : [],
  );
  const setters = Map.groupBy(set, ({ field }) => field);
  return [...new Set(text.match(FIELD.used))].map((field) => setters.get(field)?.map(({ at }) => at) ?? []);
}

/** How much of the wording each unit holds, from 0 to 1. A word counts for more the fewer hold it, and twice in a name. */
function likeness(units: Unit[], wording: string): number[] {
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
