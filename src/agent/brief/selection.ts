import { ancestorsOf, type Block } from './blocks.ts';
import { isTestCode } from './relevance.ts';
import { groupBy } from './sources.ts';

/** Blocks that are taken together or not at all. */
interface Offer {
  blocks: Block[];
  value: number;
}

/** Nothing is shown that is worth less than this share of the best source, however much room is left. */
const CUTOFF = 0.3;
/** Files up to this size lose nothing by being shown whole. */
const SMALL_BYTES = 3000;
const TESTS_SHARE = 0.2;
/** A run of lines costs a heading and a fence. */
const HEADING_BYTES = 50;
/** A test is shown for what it demands; helpers that it uses from further off are left out. */
const TEST_CUTOFF = 0.55;

const bytesOf = (blocks: Block[]): number => blocks.reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);

/** The blocks to show within `maxBytes`, the best first. */
export function selectBlocks(scores: Map<Block, number>, nearness: Map<string, number>, maxBytes: number): Block[] {
  const chosen = new Set<Block>();
  const starts = new Set<string>();
  const ends = new Set<string>();
  let spent = 0;

  function take(offers: Offer[], least: number, limit: number): void {
    for (const offer of offers.filter(({ value }) => value >= least).sort((a, b) => b.value - a.value)) {
      const fresh = offer.blocks.filter((block) => !chosen.has(block)).sort((a, b) => a.first - b.first);
      const newRuns = fresh.filter((block, index) => {
        const follows = ends.has(`${block.first - 1} ${block.path}`) || fresh[index - 1]?.last === block.first - 1;
        return !follows && !starts.has(`${block.last + 1} ${block.path}`);
      });
      const cost = bytesOf(fresh) + newRuns.reduce((sum, { path }) => sum + HEADING_BYTES + Buffer.byteLength(path), 0);
      if (spent + cost > limit) continue;
      spent += cost;
      for (const block of fresh) {
        chosen.add(block);
        starts.add(`${block.first} ${block.path}`);
        ends.add(`${block.last} ${block.path}`);
      }
    }
  }

  const tests: Offer[] = [];
  const source: Offer[] = [];
  for (const [path, blocks] of groupBy(scores.keys(), (block) => block.path)) {
    const imports = blocks.filter((block) => !block.parent && IMPORT.test(block.text) && block.text.length < 600);
    for (const block of blocks) {
      const offer = { blocks: [block, ...ancestorsOf(block)], value: scores.get(block)! };
      (isTestCode(block) ? tests : source).push(offer);
    }
    const code = blocks.filter((block) => !isTestCode(block));
    const best = (code.length > 0 ? code : blocks).reduce((most, block) => Math.max(most, scores.get(block)!), 0);
    if (code.length === 0) {
      tests.push({ blocks: imports, value: best * 0.7 });
      continue;
    }
    const ease = Math.min(1, SMALL_BYTES / bytesOf(code)) ** 0.3;
    source.push({ blocks: code, value: Math.max(best, nearness.get(path)! ** 2 * 0.8) * ease });
  }

  const top = (offers: Offer[]): number => offers.reduce((most, { value }) => Math.max(most, value), Number.EPSILON);
  take(tests, top(tests) * TEST_CUTOFF, maxBytes * TESTS_SHARE);
  take(source, top(source) * CUTOFF, maxBytes);
  // When the tests are all that was found, they may have the rest.
  if (source.length === 0) take(tests, top(tests) * TEST_CUTOFF, maxBytes);
  return [...chosen];
}

const IMPORT = /^(?:import|from|use) |\brequire\(/m;
