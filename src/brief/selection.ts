import { ancestorsOf, type Block, bytesOf, isImport, isTestCode, partsOf, textOf, wholesOf } from './blocks.ts';
import { identifiersIn } from './words.ts';

/** Source of up to this size is shown whole. */
export const USUAL_BYTES = 14_000;
/**
 * Source with this chance per KB of holding the fault is shown while the code stays within `bytes`. So a doubtful function
 * gets into a short brief, where it costs less than the request that it may save, but never fills a long one.
 */
const TIERS = [
  { chance: 0.01, bytes: 30_000 },
  { chance: 0.004, bytes: 11_000 },
];
/** Of the best function's chance. */
const NEGLIGIBLE = 0.004;
const TESTS = { cutoff: 0.55, share: 0.1 };
/** Only a function that would take more of the room than this is shown in parts. */
const FUNCTION_SHARE = 0.8;
/** Up to these sizes, a thing is shown whole if at all. A gap between two excerpts is filled, to save their headings. */
const SMALL = { gap: 300, value: 600, extra: 1000 };
/** What a run of lines costs in heading and fences, beside its path. */
const HEADING_BYTES = 56;
const MAX_OUTLINED = 16;

/** The blocks to show within `maxBytes`. `scores` has every block of its files, in order. */
export function selectBlocks(scores: Map<Block, number>, maxBytes: number): Set<Block> {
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

  /** Whole functions or tests, the best first, each with the opening lines of what holds it. */
  function offersOf(blocks: Block[], room: number): { head: Block; lot: Block[]; worth: number }[] {
    const offers = [...wholesOf(blocks, room * FUNCTION_SHARE)].map(([head, parts]) => {
      const lot = [...(parts.length > 1 ? partsOf(head) : parts), ...ancestorsOf(head)];
      return { head, lot, worth: Math.max(...parts.map((part) => scores.get(part)!)) };
    });
    return offers.sort((a, b) => b.worth - a.worth);
  }

  const code = [...scores.keys()].filter((block) => !isTestCode(block) && !(block.isDoc && block.first === 1));
  const testBytes = code.length > 0 ? maxBytes * TESTS.share : maxBytes;
  const tests = offersOf([...scores.keys()].filter(isTestCode), testBytes);
  for (const { lot, worth } of tests) if (worth >= tests[0]!.worth * TESTS.cutoff) take(lot, testBytes);

  const source = offersOf(code, maxBytes);
  const likely = source.filter(({ worth }) => worth >= source[0]!.worth * NEGLIGIBLE);
  const whole = Map.groupBy(bytesOf(code) <= USUAL_BYTES ? code : [], ({ path }) => path);
  for (const { head } of likely) take(whole.get(head.path) ?? [], maxBytes);
  take(source[0]?.lot ?? [], maxBytes);
  for (const { chance, bytes } of TIERS) for (const { lot, worth } of likely) if (worth >= chance) take(lot, bytes);

  // A constant that the code names is short, as is a list of exports that names the code, and a fix may need either.
  const shown = [...chosen].filter((block) => !isTestCode(block));
  const [names, limit] = [identifiersIn(textOf(shown)), spent + SMALL.extra];
  for (const { head, lot } of source.filter(({ head, lot }) => head.kind === 'value' && bytesOf(lot) < SMALL.value)) {
    const beside = shown.filter(({ path }) => path === head.path);
    const isListed = ({ kind, name }: Block): boolean => kind === 'function' && head.text.includes(` ${name}`);
    if (beside.length > 0 && (names.has(head.name!) || beside.some(isListed))) take(lot, limit);
  }

  // A likely function's comment says what it should do, its fix may need an import, and a test's imports say what it calls.
  const elsewhere = source.find(({ head }) => head.path !== source[0]!.head.path);
  for (const best of [source[0]?.head, elsewhere?.head, tests[0]?.head]) {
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
  return chosen;
}

/** The likeliest of the functions that are not shown, a line for each file. */
export function outlineOf(scores: Map<Block, number>, shown: Set<Block>, nameOf: (path: string) => string): string {
  const omitted = [...scores.keys()].filter((each) => each.kind === 'function' && !shown.has(each));
  const listed = omitted.filter((each) => !isTestCode(each)).sort((a, b) => scores.get(b)! - scores.get(a)!);
  const entryOf = (block: Block): string => `${block.name} ${block.first}-${partsOf(block).at(-1)!.last}`;
  const files = [...Map.groupBy(listed.slice(0, MAX_OUTLINED), ({ path }) => nameOf(path))];
  return files.map(([name, own]) => `${name}: ${own.map(entryOf).join(', ')}`).join('\n');
}
