import { ecosystemOf } from '../ecosystems/registry.ts';
import { clip } from '../sandbox/capture.ts';
import { inBatches } from '../suite/diagnostic-text.ts';
import { diagnosticsOf, failing, type SuiteRun, type TestCase } from '../suite/suite-run.ts';
import { ancestorsOf, type Block, blockAt } from './blocks.ts';
import { raise } from '../task/maps.ts';
import { type Place, placesIn } from './mentions.ts';
import { declarationsNamed } from './named.ts';
import type { Sources } from './sources.ts';

/** What a red run says about where to look. Weights run from 0 to 1. */
export interface Clues {
  /** The files that the failures name. */
  files: Map<string, number>;
  /** The code that the failures name: the failing tests, and the frames of their stacks. */
  blocks: Map<Block, number>;
  /** The part of that code that diagnostics point at. */
  diagnosed: Set<Block>;
  /** How many tests failed. */
  failures: number;
  /** The names of a sample of them, a line each. */
  titles: string;
  /** Those names, and what the tests and checks said. */
  text: string;
}

const MAX_TESTS = 12;
const MAX_DIAGNOSTICS = 40;
const MAX_PLACES = 30;
const MAX_MESSAGE_CHARS = 12_000;
const MAX_FILES_PER_NAME = 5;
const ALARM = /^.*(?:fail|error|not ok|panic|exception|[✖✗×●]).*/gim;

export async function gatherClues(run: SuiteRun, sources: Sources, steady: (text: string) => string): Promise<Clues> {
  const failed = failing(run);
  const clues: Clues = {
    files: new Map(),
    blocks: new Map(),
    diagnosed: new Set(),
    failures: failed.length,
    titles: '',
    text: '',
  };

  async function note({ path, line }: Place, weight: number): Promise<void> {
    if (!sources.has(path) || sources.roleOf(path) === 'lockfile') return;
    raise(clues.files, path, weight);
    const block = line && blockAt(await sources.blocks(path), line);
    if (block) raise(clues.blocks, block, weight);
  }

  async function noteAll(places: Place[], weight: number): Promise<void> {
    for (const [index, place] of places.slice(0, MAX_PLACES).entries()) {
      await note(place, (weight * (place.line ? 1 : 0.6)) / (1 + index / 15));
    }
  }

  const diagnostics = inBatches(diagnosticsOf(run));
  for (const [index, { file, line, message = '' }] of diagnostics.slice(0, MAX_DIAGNOSTICS).entries()) {
    const weight = 1 / (1 + index / 30);
    const said = steady(clip(message, MAX_MESSAGE_CHARS));
    clues.text += `${said}\n`;
    if (file) await note({ path: file, line }, weight);
    await noteAll(placesIn(said, sources, file), file ? weight * 0.8 : weight);
  }
  for (const block of await declarationsNamed(diagnostics, sources))
    await note({ path: block.path, line: block.first }, 0.9);
  clues.diagnosed = new Set(clues.blocks.keys());

  const tests = sample(failed).map((test) => {
    const message = steady(clip(test.message ?? '', MAX_MESSAGE_CHARS));
    const places = placesIn(message, sources, test.file);
    // The file that a runner gives may be the source file in which the test crashed.
    const homes = [test.file ?? '', ...places.map(({ path }) => path)].filter((path) => path && sources.isTest(path));
    return { ...test, message, places, homes };
  });
  const unplaced = tests.filter(({ homes }) => homes.length === 0);
  const searched = await filesHolding(unplaced, sources);
  for (const [index, test] of tests.entries()) {
    const weight = 1 / (1 + index / 6);
    if (test.kind !== 'made-up') clues.titles += `${test.name}\n`;
    clues.text += `${test.name}\n${test.message}\n`;
    if (test.file) await note({ path: test.file, line: test.line }, weight);
    await noteAll(test.places, weight);
    const files = test.homes.length > 0 ? test.homes : searched;
    const block = await findByName(test.name, test.file ? [test.file, ...files] : files, sources);
    if (block) await note({ path: block.path, line: block.first }, weight);
  }

  // No runner was recognised, or the suite did not get as far as its tests.
  if (clues.blocks.size === 0) {
    const output = steady(run.output);
    const alarms = (output.match(ALARM) ?? []).join('\n').slice(0, MAX_MESSAGE_CHARS);
    await noteAll(placesIn(alarms, sources), 1);
    const lines = placesIn(output, sources).filter(({ line }) => line);
    await noteAll(lines, 0.9);
    clues.text += alarms || output.slice(-MAX_MESSAGE_CHARS);
  }
  return clues;
}

/** The first failure of each file, then the second of each, so that one noisy file hides no other. */
function sample(tests: TestCase[]): TestCase[] {
  const groups = [...Map.groupBy(tests, (test) => test.file).values()];
  const rounds = Array.from({ length: MAX_TESTS }, (_, round) => groups.flatMap((group) => group[round] ?? []));
  return rounds.flat().slice(0, MAX_TESTS);
}

/** For runners that give names alone: the files in which a part of such a name is written. */
async function filesHolding(tests: TestCase[], sources: Sources): Promise<string[]> {
  if (tests.length === 0) return [];
  const parts = tests
    .flatMap(({ name }) => name.split(/ [>›] |::|\n|\[.*|(?<=^\S+)[./#]/))
    .filter((part) => part?.length > 3);
  const among = sources.codeInWorkdir().filter((path) => sources.isTest(path) || ecosystemOf(path)?.testsBesideCode);
  const found = await sources.search([...new Set(parts)], among);
  const texts = await Promise.all(found.slice(0, 200).map((path) => sources.text(path)));
  const scores = texts.map((text, index) => ({
    path: found[index]!,
    score: parts.reduce((sum, part) => sum + (text.includes(part) ? part.length : 0), 0),
  }));
  return scores
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FILES_PER_NAME * tests.length)
    .map(({ path }) => path);
}

/** The block whose own name, with those of the groups around it, spells most of a test's name. */
async function findByName(name: string, files: string[], sources: Sources): Promise<Block | undefined> {
  const identifiers = name.split(/\W+/);
  const match = (block: Block): number =>
    block.name && (block.kind === 'test' ? name.includes(block.name) : identifiers.includes(block.name))
      ? block.name.length
      : 0;
  let best: { block?: Block; score: number } = { score: 0 };
  for (const path of new Set(files)) {
    for (const block of await sources.blocks(path)) {
      if (block.kind === 'value' || match(block) === 0) continue;
      const score = [block, ...ancestorsOf(block)].reduce((sum, each) => sum + match(each), 0);
      if (score > best.score) best = { block, score };
    }
  }
  return best.block;
}
