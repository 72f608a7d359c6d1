import type { Trace } from '../suite/trace.ts';
import { ancestorsOf, type Block } from './blocks.ts';
import { likeness } from './likeness.ts';
import type { Ranking } from './rank.ts';
import { reach } from './reach.ts';
import type { Sources } from './sources.ts';

const MAX_FILES = 300;
/** What a block is worth that did not run, but is named by one that did. Data never runs, so it says less of data. */
const IDLE = { function: 0.3, data: 0.6 };

/** Scores the source anew, by what the failing tests executed. */
export async function rankByTrace(ranking: Ranking, trace: Trace, sources: Sources): Promise<Ranking> {
  const ran = [...trace.failing.keys()].filter(
    (path) => sources.has(path) && sources.isCode(path) && !sources.isTest(path),
  );
  if (ran.length === 0) return ranking;
  const rarest = (path: string): number => blame(trace, path, trace.failing.get(path)!.keys());
  const best = [...new Map(ran.map((path) => [path, rarest(path)]))].sort(([, a], [, b]) => b - a).slice(0, MAX_FILES);
  const blocks = await sources.blocksIn(new Set([...ranking.nearness.keys(), ...best.map(([path]) => path)]));
  const alike = likeness(blocks, ranking.wording);

  const blamed = [...alike].map(([block, likeness]): [Block, number] => {
    const lines = Array.from({ length: block.last - block.first + 1 }, (_, at) => block.first + at);
    return [block, blame(trace, block.path, lines) * (1 + likeness)];
  });
  const most = blamed.reduce((most, [, score]) => Math.max(most, score), Number.EPSILON);
  const executed = new Map(blamed.map(([block, score]) => [block, score / most]));
  const named = reach(blocks, executed);
  const scoreOf = (block: Block): number => {
    if (!alike.has(block)) return ranking.scores.get(block) ?? 0;
    const idle = [block, ...ancestorsOf(block)].some(({ kind }) => kind === 'function') ? IDLE.function : IDLE.data;
    const related = idle * (0.7 * (named.get(block) ?? 0) + 0.5 * alike.get(block)!);
    return Math.max(executed.get(block)!, ranking.seeds.get(block) ?? 0, related);
  };
  return { ...ranking, scores: new Map(blocks.map((block) => [block, scoreOf(block)])) };
}

/**
 * From 0 to 1, by the one of the lines that the most failing tests and the fewest passing ones ran. This is Ochiai's
 * measure, with counts of executions for counts of tests, and flattened since the passing tests are only a sample.
 */
function blame({ failing, passing, failures }: Trace, path: string, lines: Iterable<number>): number {
  let most = 0;
  for (const line of lines) {
    const [failed = 0, passed = 0] = [failing, passing].map((counts) => counts.get(path)?.get(line));
    // What runs as a file is loaded runs equally often in both.
    const doubt = failed === passed ? 0.5 : 1;
    if (failed) most = Math.max(most, doubt * ((Math.min(1, failed / failures) * failed) / (failed + passed)) ** 0.25);
  }
  return most;
}
