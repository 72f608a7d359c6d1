import { posix } from 'node:path';
import { foldersAbove, nearest, stemOf } from '../ecosystems/paths.ts';
import { importsOf, joined, scriptsOf } from '../ecosystems/registry.ts';
import type { Clues } from './clues.ts';
import { raise } from '../task/maps.ts';
import { placesIn } from './mentions.ts';
import type { Sources } from './sources.ts';
import { identifiersIn, wordsIn } from './words.ts';

const HOPS = 2;
const MAX_FILES = 100;
const MAX_CHARS = 1_500_000;
const MAX_GUESSES = 40;
/** Files that mostly pass on what others export. Going through one is not a hop. */
const GATEWAY = joined(({ gateways }) => gateways);

/** The files worth reading, each with its nearness to the failure from 0 to 1. */
export async function findCandidates(
  { text, blocks, files }: Clues,
  command: string,
  sources: Sources,
): Promise<Map<string, number>> {
  const clues = [text, ...[...blocks.keys()].map((block) => block.text)].join('\n');
  const { isCode, isTest } = sources;
  const words = wordsIn(clues);
  const isNamed = (path: string): boolean => [...wordsIn(subjectOf(path))].some((word) => words.has(word));

  const starts = new Map(files);
  if (![...starts.keys()].some(isCode)) for (const path of await filesRunBy(command, sources)) raise(starts, path, 0.7);
  for (const [path, weight] of [...starts].filter(([path]) => isTest(path))) {
    const namesakes = sources.withStem(subjectOf(path)).filter((other) => isCode(other) && !isTest(other));
    const namesake = nearest(namesakes, path);
    if (namesake) raise(starts, namesake, weight * 0.9);
  }

  const found = await followImports(starts, sources);
  if (![...found.keys()].some((path) => isCode(path) && !isTest(path))) {
    for (const path of await guess(clues, isNamed, sources)) raise(found, path, isNamed(path) ? 0.6 : 0.3);
  }
  return found;
}

async function followImports(starts: Map<string, number>, sources: Sources): Promise<Map<string, number>> {
  const found = new Map<string, number>();
  const { isCode, isTest } = sources;
  const waiting = new Map(starts);
  const hops = new Map([...starts.keys()].map((path) => [path, 0]));
  let chars = 0;
  while (waiting.size > 0 && found.size < MAX_FILES && chars < MAX_CHARS) {
    const [path, nearness] = [...waiting].reduce((best, entry) => (entry[1] > best[1] ? entry : best));
    waiting.delete(path);
    found.set(path, nearness);
    const text = await sources.text(path);
    chars += text.length;
    const hop = hops.get(path)! + (GATEWAY.test(path) ? 0 : 1);
    if (hop > HOPS) continue;

    // A test may also run a script or read a file, by its path.
    const named = isTest(path) || !isCode(path) || /\.(?:sh|bats)$/.test(path) ? placesIn(text, sources, path) : [];
    const next = [
      ...(await importsOf(path, sources)),
      ...named
        .slice(0, 10)
        .map((place) => place.path)
        .filter(isCode),
    ];
    for (const other of next.filter((each) => !found.has(each))) {
      raise(waiting, other, nearness * 0.75);
      hops.set(other, Math.min(hop, hops.get(other) ?? hop));
    }
  }
  return found;
}

/** What a file is about, by its name: `sum` for `test_sum.py`, `SumTest.java` and `sum/index.js`. */
function subjectOf(path: string): string {
  const stem = GATEWAY.test(path) ? posix.basename(posix.dirname(path)) : stemOf(path);
  return stem.replace(/^test[_-]|[._-](?:tests?|spec)$|(?<=\w)(?:Tests?|Spec|IT)$/, '');
}

/** The files that the test command runs, itself or through a script of npm's or make's. */
async function filesRunBy(command: string, sources: Sources): Promise<string[]> {
  const read = (name: string): Promise<string> => sources.text(posix.join(sources.workdir, name));
  const scripts = (await scriptsOf(command, read)).map(({ text }) => text);
  const inner = (await scriptsOf(scripts.join('\n'), read)).map(({ text }) => text);
  return placesIn([command, ...scripts, ...inner].join('\n'), sources)
    .slice(0, 10)
    .map(({ path }) => path);
}

/** When nothing leads to any source: files named like the failure, then those that share its names, then the topmost. */
async function guess(clues: string, isNamed: (path: string) => boolean, sources: Sources): Promise<string[]> {
  const code = sources.codeInWorkdir().filter((path) => !sources.isTest(path));
  if (code.length <= MAX_GUESSES) return code;
  const names = [...identifiersIn(clues)].filter(
    (name) => /[a-z][A-Z]|[a-z]_[a-z]/.test(name) && wordsIn(name).size > 1,
  );
  const sharing = await sources.search(names.slice(0, 20), code);
  const words = [...wordsIn(clues)].slice(0, 100);
  const mayBeNamed = new RegExp(words.join('|') || '^$', 'i');
  const named = code
    .filter((path) => mayBeNamed.test(stemOf(path)))
    .slice(0, 2000)
    .filter(isNamed);
  const topmost = code.slice(0, 2000).sort((a, b) => foldersAbove(a).length - foldersAbove(b).length);
  const half = MAX_GUESSES / 2;
  return [...new Set([...sharing.slice(0, half), ...named.slice(0, half), ...topmost])].slice(0, MAX_GUESSES);
}
