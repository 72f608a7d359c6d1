import { raise } from '../task/maps.ts';
import { ancestorsOf, type Block, bytesOf, isImport, isTestCode, partsOf, totalsOf } from './blocks.ts';

/** Of code, in a brief that has no strong reason for more. */
export const USUAL_BYTES = 14_000;
/**
 * Source that is worth `cutoff` of the best is shown while the code stays within `bytes`. So a doubtful function gets
 * into a short brief, where it costs less than the request that it may save, but never fills a long one.
 */
const TIERS = [
  { cutoff: 0.66, bytes: 36_000 },
  { cutoff: 0.55, bytes: 22_000 },
  { cutoff: 0.18, bytes: USUAL_BYTES },
];
/** A file of which this much is shown is shown whole, with the callers, helpers and exports that a fix may touch. */
const MOST = 0.5;
const TESTS = { cutoff: 0.55, share: 0.1 };
/** Only a function that would take more of the room than this is shown in parts. */
const FUNCTION_SHARE = 0.8;
/** Up to these sizes, a thing is shown whole if at all. A gap between two excerpts is filled, to save their headings. */
const SMALL = { gap: 200, list: 800, extra: 1000, file: 2000, bestFile: 6000 };
/** What a run of lines costs in heading and fences, beside its path. */
const HEADING_BYTES = 56;

/** A whole function, test or small class, with the opening lines of what holds it. The best is worth 1. */
interface Offer {
  blocks: Block[];
  worth: number;
}

/** The blocks to show within `maxBytes`. `scores` has every block of its files, in order. */
export function selectBlocks(scores: Map<Block, number>, maxBytes: number): Block[] {
  const files = Map.groupBy(scores.keys(), (block) => block.path);
  const chosen = new Set<Block>();
  let spent = 0;

  function take(lot: Block[], limit: number): void {
    const fresh = lot.filter((block) => !chosen.has(block));
    const room = Math.min(limit, maxBytes) - spent;
    if (fresh.length === 0 || bytesOf(fresh) > room) return;
    const { path } = lot[0]!;
    const runs = (): number =>
      files.get(path)!.filter((block, at, all) => chosen.has(block) && !chosen.has(all[at - 1]!)).length;
    const before = runs();
    for (const block of fresh) chosen.add(block);
    const cost = bytesOf(fresh) + (runs() - before) * (HEADING_BYTES + Buffer.byteLength(path));
    if (cost <= room) spent += cost;
    else for (const block of fresh) chosen.delete(block);
  }

  const code = [...scores.keys()].filter((block) => !isTestCode(block));
  const testBytes = code.length > 0 ? maxBytes * TESTS.share : maxBytes;
  const tests = offersOf([...scores.keys()].filter(isTestCode), scores, testBytes);
  for (const { blocks, worth } of tests) if (worth >= TESTS.cutoff) take(blocks, testBytes);

  const source = offersOf(code, scores, maxBytes);
  const fits = bytesOf(code) <= USUAL_BYTES;
  const own = Map.groupBy(code, (block) => block.path);
  const sizes = new Map([...own].map(([path, blocks]) => [path, bytesOf(blocks)]));
  for (const { cutoff, bytes } of fits ? [{ cutoff: 0.1, bytes: maxBytes }] : TIERS) {
    for (const { blocks, worth } of source.filter(({ worth }) => worth >= cutoff)) {
      const { path } = blocks[0]!;
      if (fits || sizes.get(path)! <= Math.max(SMALL.file, SMALL.bestFile * worth ** 2)) take(own.get(path)!, bytes);
      take(blocks, worth === 1 ? maxBytes : bytes);
    }
  }

  for (const [path, blocks] of own)
    if (bytesOf(blocks.filter((block) => chosen.has(block))) >= sizes.get(path)! * MOST) take(blocks, maxBytes);

  // The best function's comment says what it should do, its fix may need an import, and a test's imports say what it calls.
  for (const best of [source[0]?.blocks[0], tests[0]?.blocks[0]]) {
    if (!best || !chosen.has(best)) continue;
    const isOwnDoc = ({ isDoc, last }: Block): boolean => Boolean(isDoc) && last === best.first - 1;
    for (const isWanted of [isOwnDoc, isImport]) take(files.get(best.path)!.filter(isWanted), spent + SMALL.extra);
  }
  for (const path of new Set([...chosen].map(({ path }) => path))) {
    // The blocks of one gap have passed the same number of chosen ones.
    let passed = 0;
    const gaps = Map.groupBy(files.get(path)!, (block) => (chosen.has(block) ? -++passed : passed));
    for (const gap of gaps.values()) if (bytesOf(gap) < SMALL.gap) take(gap, maxBytes);
  }
  return [...chosen];
}

function offersOf(blocks: Block[], scores: Map<Block, number>, room: number): Offer[] {
  const sizes = totalsOf(blocks, (block) => bytesOf([block]));
  // The members of a class, a table or a group of tests can each be read alone.
  const isList = ({ kind, text, children }: Block): boolean =>
    children.some((child) => kind === 'type' || (kind === 'value' && !/\bfunc|=>/.test(text)) || child.kind === 'test');
  const isWhole = (block: Block): boolean => sizes.get(block)! <= (isList(block) ? SMALL.list : room * FUNCTION_SHARE);

  const worths = new Map<Block, number>();
  for (const block of blocks.filter(({ isDoc }) => !isDoc)) {
    const whole = [block, ...ancestorsOf(block)].findLast(isWhole);
    // Of two that score alike, the shorter.
    if (whole) raise(worths, whole, scores.get(block)! / (1000 + sizes.get(whole)!) ** 0.05);
  }
  const ranked = [...worths].sort(([, a], [, b]) => b - a);
  return ranked.map(([block, worth]) => ({
    blocks: [...partsOf(block), ...ancestorsOf(block)],
    worth: worth / ranked[0]![1],
  }));
}
