import { readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, realPath } from './paths.ts';
import type { Move } from './plain-copier.ts';
import { childPath, statsOf, walk } from './walk.ts';

const MAX_REWRITTEN_BYTES = 256 * 1024;

/** Where a language's installers write absolute paths. */
export interface Relocation {
  /** Match the paths of such files. */
  holdsPaths?: RegExp[];
  /** A folder with an entry of one of these names has such files in its `bin`. */
  environments?: string[];
  /** Throws for a file that ties its copy to the original, and cannot be rewritten. */
  refuse?(path: string, move: Move): void;
}

/** The text with each path into a moved folder turned into the same path in its copy. */
export function relocated(text: string, moves: readonly Move[]): string {
  if (moves.length === 0) return text;
  const copies = new Map(moves.map(({ from, to }) => [from, to]));
  const escaped = [...copies.keys()].sort((a, b) => b.length - a.length).map((from) => from.replace(/[^\w/]/g, '\\$&'));
  return text.replace(new RegExp(`(?<![\\w.-])(?:${escaped.join('|')})(?![\\w.-])`, 'g'), (from) => copies.get(from)!);
}

/** Makes copies that will be used at their new paths refer to each other, and no longer to the originals. */
export async function relocate(moves: readonly Move[], languages: readonly Relocation[]): Promise<void> {
  const patterns = [/(^|\/)gitdir$/, ...languages.flatMap(({ holdsPaths }) => holdsPaths ?? [])];
  const environments = languages.flatMap((language) => language.environments ?? []);
  for (const move of moves) {
    const commands = new Set<string>();
    await walk(move.to, (folder, entries) => {
      if (entries.some(({ name }) => environments.includes(name))) commands.add(childPath(folder, 'bin'));
      for (const entry of entries) {
        const path = childPath(folder, entry.name);
        if (entry.isSymbolicLink()) relocateLink(path, move, moves);
        else if (!entry.isFile()) continue;
        else if (entry.name === '.git') relocateGitFile(path, move, moves);
        else if (commands.has(folder) || patterns.some((pattern) => pattern.test(path)))
          rewrite(join(move.to, path), (text) => relocated(text, moves));
        else for (const language of languages) language.refuse?.(path, move);
      }
      return entries.filter(({ name }) => !(name === 'objects' && folder.endsWith('.git')));
    });
  }
}

function relocateLink(path: string, { from, to }: Move, moves: readonly Move[]): void {
  const target = readlinkSync(join(to, path));
  const absolute = resolve(from, dirname(path), target);
  if (!isAbsolute(target) && isWithin(from, absolute)) return;
  // A link may leave the tree and come back, as `npm link` makes them.
  const inward = [absolute, realPath(absolute)].find((each) => moves.some((move) => isWithin(move.from, each)));
  rmSync(join(to, path));
  symlinkSync(inward ? relocated(inward, moves) : absolute, join(to, path));
}

/** Left as it is, the `.git` file of a worktree or submodule would lead git to the user's own repository. */
function relocateGitFile(path: string, { from, to }: Move, moves: readonly Move[]): void {
  rewrite(join(to, path), (text) =>
    text.replace(/^gitdir: (.*)/, (_, target: string) => {
      return `gitdir: ${relocated(realPath(resolve(from, dirname(path), target)), moves)}`;
    }),
  );
}

function rewrite(file: string, change: (text: string) => string): void {
  const stats = statsOf(file);
  if (!stats || stats.size > MAX_REWRITTEN_BYTES) return;
  const text = readFileSync(file, 'utf8');
  if (/[\0\ufffd]/.test(text) || change(text) === text) return;
  rmSync(file);
  writeFileSync(file, change(text), { mode: stats.mode });
}
