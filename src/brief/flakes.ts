import { clip } from '../sandbox/capture.ts';
import type { Flake, TestCase } from '../suite/suite-run.ts';
import { describeFlake } from '../transcript/flakes.ts';
import { type Block, functionAround, textOf } from './blocks.ts';
import { beginning, fenced, heading } from './layout.ts';
import type { Research } from './research.ts';
import type { Sources } from './sources.ts';

const MAX_DESCRIBED = 20;
const MAX_OTHERS = 3;

const ADVICE =
  'These tests fail only some of the time, so one pass shows nothing: the runner repeats them with and without your patch. ' +
  'A seed sets their order and PYTHONHASHSEED. Remove the cause, in the code or in the test: shared state, a race, ' +
  'the clock, chance or an unordered collection. A longer sleep, a retry, a skip or a weaker assertion is no repair. ' +
  'To mend a test, unlock its file first, even if you only insert lines.';

/** The parts of the brief's section on flaky tests. Their failing output is among the other failures. */
export async function flakeNotes(
  { run, sources, steadied }: Research,
  maxBytes: number,
  nameOf: (path: string) => string,
): Promise<string[]> {
  const flakes = run.flakes?.slice(0, MAX_DESCRIBED) ?? [];
  if (flakes.length === 0) return [];
  const others = [...new Map(flakes.flatMap(({ other }) => (other ? [[other.id, other]] : []))).values()];
  const sourcesOfOthers = others.slice(0, MAX_OTHERS).map(async (other) => {
    const blocks = await sourceOf(other, sources);
    const text = beginning(textOf(blocks), maxBytes / 2 / Math.min(others.length, MAX_OTHERS));
    return blocks[0] ? `${heading(nameOf(blocks[0].path), 'the other test')}\n${fenced(text)}` : '';
  });
  const passing = flakes.find(({ passingOutput }) => passingOutput?.trim())?.passingOutput;
  return [
    ADVICE,
    fenced(beginning(describeFlakes(flakes), maxBytes / 3)),
    ...(await Promise.all(sourcesOfOthers)),
    passing ? `A run in which it passed:\n${fenced(clip(steadied(passing).trim(), Math.floor(maxBytes / 6)))}` : '',
  ];
}

export const describeFlakes = (flakes: readonly Flake[]): string =>
  flakes.map(({ account }) => describeFlake(account)).join('\n');

/** Not every runner says where a passing test is, so it is found by the innermost title that its file spells. */
async function sourceOf({ path, file }: TestCase, sources: Sources): Promise<Block[]> {
  const titles = path.slice(2).map((title) => title.replace(/^.*::|\[.*/g, ''));
  for (const title of titles.reverse()) {
    const [found] = file ? [file] : await sources.search([`${title}(`], sources.codeInWorkdir());
    const blocks = found ? await sources.blocks(found) : [];
    const block = blocks.find(({ name }) => name === title) ?? blocks.find(({ text }) => text.includes(title));
    if (block) return functionAround(block).sort((a, b) => a.first - b.first);
  }
  return [];
}
