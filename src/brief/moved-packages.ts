import { describeMove, type Move, movesIn } from '../dependencies/moves.ts';
import { covers, filesOf, findProjects, textIn } from '../dependencies/projects.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { atMost } from '../task/maps.ts';
import { type Base, type Changes, DIFF } from './changes.ts';
import { fence } from './layout.ts';
import { describePackage } from './package-notes.ts';
import type { Ranking } from './rank.ts';
import type { Sources } from './sources.ts';
import { identifiersIn } from './words.ts';

const MAX_LISTED = 15;
const MAX_DESCRIBED = 3;
const MAX_LOOKED_UP = 30;
const MAX_USERS = 20;
const NEAR = 0.7;

/** The packages that moved since the first base at which any did. What came before a green commit is no suspect. */
export async function movedPackages(sources: Sources, bases: readonly Base[]): Promise<Move[]> {
  const { tree, workdir } = sources;
  const projects = (await findProjects(tree, workdir)).filter(
    (each) => covers(each, workdir) || sources.isInWorkdir(`${each.root}/`),
  );
  for (const { commit, since } of projects.length > 0 ? bases : []) {
    const files = projects.flatMap(filesOf);
    const listed = await tree.git([...DIFF, '--name-only', '-z', commit, '--', ...files]);
    if (listed === undefined) continue;
    const changed = new Set(listed.split('\0'));
    const now = (file: string): Promise<string> => textIn(tree, file);
    const then = async (file: string): Promise<string> =>
      changed.has(file) ? ((await tree.git(['cat-file', 'blob', `${commit}:./${file}`])) ?? '') : now(file);
    const moved: Move[] = [];
    for (const project of projects.filter((each) => filesOf(each).some((file) => changed.has(file)))) {
      moved.push(...(await movesIn(project, then, now)));
    }
    if (moved.length > 0 || since === 'green') return moved;
  }
  return [];
}

/** The list of moves, and what the likeliest packages say of themselves as they are installed in `sandbox`. */
export async function describeMoves(
  { moved, sources, changes, ranking }: { moved: Move[]; sources: Sources; changes?: Changes; ranking: Ranking },
  { failures, sandbox }: { failures: string; sandbox: Sandbox | undefined },
  maxBytes: number,
): Promise<string[]> {
  if (moved.length === 0) return [];
  const isBlamed = ({ name }: Move): boolean => mentionOf(name).test(failures);
  const byBlame = moved.toSorted((a, b) => Number(isBlamed(b)) - Number(isBlamed(a)));
  const list = fence(atMost(MAX_LISTED, byBlame.map(describeMove)));

  // Where code has changed as well, a package is a suspect only if the failure leads to it.
  const isOnlyCause = ![...(changes?.diffs.keys() ?? [])].some(sources.isCode);
  const isNear = (path: string): boolean => (ranking.nearness.get(path) ?? 0) >= NEAR;
  const users = sources.codeInWorkdir().filter((path) => isOnlyCause || isNear(path));
  const installed = byBlame.filter((move) => move.to && (move.manifest ?? isBlamed(move))).slice(0, MAX_LOOKED_UP);
  const withUsers = await Promise.all(
    installed.map(async (move) => ({ move, code: await codeUsing(move.name, users, sources) })),
  );
  const suspects = withUsers.filter(
    ({ move, code }) => move.from && (code || isBlamed(move) || (isOnlyCause && moved.length <= MAX_DESCRIBED)),
  );
  const described = sandbox ? suspects.slice(0, MAX_DESCRIBED) : [];
  const notes = described.map(({ move, code }) =>
    describePackage(sandbox!, move, namesUsed(move.name, code, failures), (maxBytes - list.length) / described.length),
  );
  return [list, ...(await Promise.all(notes)).flat()];
}

/** As code spells it: `-` may be `_`, and `PyYAML` is `yaml`. */
const stemOf = (name: string): string => name.replace(/^py(thon-)?(?=\w{4})/, '');
const mentionOf = (name: string): RegExp =>
  new RegExp(`(?<![\\w-])(py(thon-)?)?${stemOf(name).replace(/\W|_/g, '\\W?_?')}(?!\\w)`, 'i');

async function codeUsing(name: string, among: readonly string[], sources: Sources): Promise<string> {
  const spellings = [...new Set([name, stemOf(name), stemOf(name).replaceAll('-', '_')])];
  const files = await sources.search(spellings, among);
  const texts = await Promise.all(files.slice(0, MAX_USERS).map((file) => sources.text(file)));
  return texts.filter((text) => mentionOf(name).test(text)).join('\n');
}

/** What the code takes from the package. Names that the failures have too come first. */
function namesUsed(name: string, text: string, failures: string): string[] {
  const mention = mentionOf(name);
  const code = text.replace(/^(import|from \S+ import|use|const) [\w:]*(\{[^{}]*\}|\([^()"]*\))/gm, (list) =>
    list.replaceAll('\n', ' '),
  );
  const imported = identifiersIn(
    code
      .split('\n')
      .filter((line) => mention.test(line) && /\b(import|require|use|from)\b|^\s*(\w+ )?"/.test(line))
      .join('\n'),
  );
  const members = [...code.matchAll(/([\w$]+)(?:\.|::)(?=([\w$]+))/g)]
    .filter(([, owner]) => imported.has(owner!))
    .map(([, , member]) => member!);
  const used = [...new Set([...members, ...imported])].filter(
    (each) => !/^(import|require|use|from|as|const|let|var|type|.)$/.test(each),
  );
  const blamed = identifiersIn(failures);
  return used.sort((a, b) => Number(blamed.has(b)) - Number(blamed.has(a)));
}
