// Which code a review sees beside the diff, within the room that it is given.
import { posix } from 'node:path';
import {
  ancestorsOf,
  type Block,
  blockAt,
  blocksOf,
  distanceBetween,
  functionAround,
  isImport,
  isTestCode,
  partsOf,
} from '../../brief/blocks.ts';
import { beginning, excerpts, fenced, heading } from '../../brief/layout.ts';
import { placesIn } from '../../brief/mentions.ts';
import { importsOf } from '../../ecosystems/registry.ts';
import type { Research } from '../../brief/research.ts';
import type { Sources } from '../../brief/sources.ts';
import { identifiersIn } from '../../brief/words.ts';
import { type Change, textOf } from '../../workspace/change.ts';
import { editsOf } from '../../workspace/edits.ts';

const MAX_GENERATED = 10;
const GENERATED = /@generated|\b(?:auto-?)?generated (?:by|from|file|code)|do not edit/i;

/** The blocks that the failures lead to, the imports of their files, the tables and helpers that they name, and the rest of each test. */
export async function failingTests({ ranking, sources }: Research, room: number): Promise<string> {
  const tests = best(ranking.scores, ({ path }) => sources.isTest(path), 0.55);
  const neighbours = await sources.blocksIn(new Set(tests.map(({ path }) => path)));
  const first = tests.slice(0, 2).flatMap((test) => within(room / 3, [functionAround(test)]));
  const names = identifiersIn([...first, ...tests].map(({ text }) => text).join('\n'));
  const imports = neighbours.filter(isImport);
  const named = neighbours.filter(({ kind, name }) => kind !== 'test' && name && names.has(name));
  const wishes = [
    first,
    ...[...imports, ...tests].map((block) => [block]),
    ...named.map((block) => within(room / 3, [functionAround(block)])),
    ...[...tests, ...named].map(functionAround),
  ];
  // A variable of a passing test may well have a name that a failing one uses.
  const failing = new Set([...ranking.seeds.keys()].flatMap((seed) => [...ancestorsOf(seed), ...partsOf(seed)]));
  const isOwn = (block: Block): boolean =>
    [block, ...ancestorsOf(block)].every((each) => each.kind !== 'test' || failing.has(each));
  return laidOut(
    within(
      room,
      wishes.map((blocks) => blocks.filter(isOwn)),
    ),
    sources,
  );
}

/**
 * The best of the source that the tests reach, less what the diff shows. Beside a change to the source itself, only
 * what the failing tests or the new lines name.
 */
export function codeUnderTest(
  { ranking, sources }: Research,
  changes: readonly Change[],
  room: number,
  isOnlyNamed: boolean,
): Promise<string> {
  const edits = new Map(changes.map((change) => [change.path, editsOf(change)]));
  const isChanged = ({ path, first, last }: Block): boolean =>
    edits.get(path)?.some(({ oldAt, removed }) => oldAt < last && oldAt + Math.max(1, removed.length) >= first) ??
    false;
  const tests = [...ranking.seeds.keys()].filter(isTestCode).flatMap(functionAround);
  const added = [...edits.values()].flat().flatMap(({ added }) => added);
  const names = identifiersIn([...tests.map(({ text }) => text), ...added].join('\n'));
  // Of several with one name, the best.
  const isNamed = (blocks: Block[]): boolean => names.delete(blocks.find(({ name }) => name)?.name ?? '');
  const functions = best(ranking.scores, ({ path }) => !sources.isTest(path), 0.01)
    .map(functionAround)
    .filter((blocks) => (!isOnlyNamed || isNamed(blocks)) && !blocks.some(isChanged));
  // The opening line of a function or a class says nothing alone.
  const cores = functions.flatMap((blocks) => blocks.find(({ children }) => children.length === 0) ?? []);
  return laidOut(within(room, [...cores.map((block) => [block]), ...functions]), sources);
}

/** The blocks of each changed function, after the patch. Where they do not all fit, those nearest to an edit. */
export function changedFunctions(changes: readonly Change[], room: number): Block[] {
  const wanted = changes.flatMap((change) => {
    const { path, before, after } = change;
    if (!before || !after || after.content.includes(0)) return [];
    const blocks = blocksOf(path, textOf(after).replaceAll('\r\n', '\n'), false);
    return editsOf(change).flatMap(({ newAt, added }) => {
      const edit = { first: newAt + 1, last: newAt + Math.max(1, added.length) };
      // What is new is in the diff already, and takes no room.
      const isNew = ({ first, last }: Block): boolean => first >= edit.first && last <= edit.last;
      return [edit.first, edit.last]
        .flatMap((line) => blockAt(blocks, line) ?? [])
        .map(functionAround)
        .filter((parts) => !parts.every(isImport))
        .flat()
        .filter((block) => !isNew(block))
        .map((block) => ({ block, distance: distanceBetween(block, edit) }));
    });
  });
  return within(room, [wanted.sort((a, b) => a.distance - b.distance).map(({ block }) => block)]);
}

/** The blocks that score at least `share` of the best one, the best first. Of nested ones, the innermost. */
function best(scores: Map<Block, number>, isWanted: (block: Block) => boolean, share: number): Block[] {
  const ranked = [...scores].filter(([block]) => isWanted(block)).sort(([, a], [, b]) => b - a);
  const good = ranked.filter(([, score]) => score > 0 && score >= ranked[0]![1] * share).map(([block]) => block);
  const outer = new Set(good.flatMap(ancestorsOf));
  return good.filter((block) => !outer.has(block));
}

/** Takes each list up to its first block that does not fit. A block comes with the opening lines of what holds it. */
function within(room: number, lists: readonly (readonly Block[])[]): Block[] {
  const taken = new Set<Block>();
  for (const list of lists) {
    for (const block of list) {
      const fresh = [...ancestorsOf(block), block].filter((each) => !taken.has(each));
      const size = fresh.reduce((sum, { text }) => sum + text.length, 0);
      if (size > room) break;
      room -= size;
      for (const each of fresh) taken.add(each);
    }
  }
  return [...taken];
}

async function laidOut(blocks: readonly Block[], sources: Sources): Promise<string> {
  const files = [...Map.groupBy(blocks, ({ path }) => path)].map(async ([path, own]) =>
    excerpts(path, own, (await sources.blocks(path)).at(-1)!.last, false),
  );
  return (await Promise.all(files)).join('\n');
}

/** For a changed file that says it is generated: the start of the script that its head names, or that names it. */
export async function generators({ sources }: Research, changes: readonly Change[], room: number): Promise<string> {
  const found = new Set<string>();
  for (const { path, after } of changes.slice(0, MAX_GENERATED)) {
    const head = textOf(after).slice(0, 600);
    if (!GENERATED.test(head) || !sources.isCode(path)) continue;
    const named = placesIn(head, sources, path).map((place) => place.path);
    for (const other of [...named, ...(await sources.search([posix.basename(path)], sources.codeInWorkdir()))]) {
      if (other !== path && (named.includes(other) || !(await importsOf(other, sources)).includes(path)))
        found.add(other);
    }
  }
  const shown = [...found].slice(0, 2);
  const starts = shown.map(
    async (path) => `${heading(path)}\n${fenced(beginning(await sources.text(path), room / shown.length))}`,
  );
  return (await Promise.all(starts)).join('\n');
}
