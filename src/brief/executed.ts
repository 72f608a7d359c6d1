import { importsOf } from '../ecosystems/registry.ts';
import type { Trace } from '../suite/trace.ts';
import { ancestorsOf, type Block, isTestCode } from './blocks.ts';
import type { Ranking } from './rank.ts';
import { reach } from './reach.ts';
import type { Sources } from './sources.ts';

const MAX_FILES = 300;
/** What the most suspect files import is read too, for its tables and constants. */
const MAX_IMPORTERS = 20;
/** Fitted to real fixes: the most blamed code is e to this power as likely as code that did not run. */
const WEIGHT = 4.5;
/** Data never runs, so it takes this share of the blame of the code that names it. */
const DATA = 0.6;

/** Scores the source anew, by what the failing tests executed. */
export async function rankByTrace(ranking: Ranking, trace: Trace, sources: Sources): Promise<Ranking> {
  const isSource = (path: string): boolean => sources.has(path) && sources.isCode(path) && !sources.isTest(path);
  const ran = [...trace.failing].filter(([path]) => isSource(path));
  if (ran.length === 0) return ranking;
  const files = ran.map(([path, lines]) => ({ path, most: blame(trace, path, lines.keys()) }));
  files.sort((a, b) => b.most - a.most);
  const paths = files.slice(0, MAX_FILES).map(({ path }) => path);
  const imported = await Promise.all(paths.slice(0, MAX_IMPORTERS).map((path) => importsOf(path, sources)));
  const blocks = await sources.blocksIn(new Set([...ranking.nearness.keys(), ...paths, ...imported.flat()]));

  const linesOf = ({ first, last }: Block): number[] => Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const source = blocks.filter((block) => !isTestCode(block));
  const executed = new Map(
    source.map((block) => [block, blame(trace, block.path, linesOf(block)) / (files[0]!.most || 1)]),
  );
  const named = reach(blocks, executed);
  const oddsOf = (block: Block): number => {
    const isData = ![block, ...ancestorsOf(block)].some(({ kind }) => kind === 'function');
    return Math.exp(WEIGHT * Math.max(executed.get(block)!, isData ? DATA * (named.get(block) ?? 0) : 0));
  };
  return { ...ranking, scores: ranking.score(blocks, oddsOf) };
}

/** From 0 to 1, by the line of whose runs the failing tests have the largest share. It is flattened, since the passing tests are a sample. */
function blame({ failing, passing }: Trace, path: string, lines: Iterable<number>): number {
  let most = 0;
  for (const line of lines) {
    const [failed = 0, passed = 0] = [failing, passing].map((counts) => counts.get(path)?.get(line));
    if (failed) most = Math.max(most, failed / (failed + passed));
  }
  return most ** 0.25;
}
