import { type Move, movesIn } from '../dependencies/moves.ts';
import { filesOf, type Project, textIn } from '../dependencies/projects.ts';
import { type Change, textOf } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';

/** Up or down; a package that is not there comes before every version. */
function directionOf({ from = '', to = '' }: Move): number {
  const numbers = (version: string): string => version.replace(/^\D+/, '');
  return Math.sign(numbers(to).localeCompare(numbers(from), 'en', { numeric: true }));
}

/** The declared packages that the branch moved one way and the patch the other, to whichever version. */
export async function movedBack(
  projects: readonly Project[],
  tree: Tree,
  branch: readonly Change[],
  patch: readonly Change[],
): Promise<string[]> {
  const reader = (changes: readonly Change[], side: 'before' | 'after') => (file: string) => {
    const change = changes.find(({ path }) => path === file);
    return change ? textOf(change[side]) : textIn(tree, file);
  };
  const names: string[] = [];
  for (const project of projects.filter((each) => patch.some(({ path }) => filesOf(each).includes(path)))) {
    const movesBy = (changes: readonly Change[]): Promise<Move[]> =>
      movesIn(project, reader(changes, 'before'), reader(changes, 'after'));
    const made = new Map((await movesBy(branch)).map((move) => [move.name, directionOf(move)]));
    for (const move of await movesBy(patch))
      if (move.manifest && directionOf(move) * (made.get(move.name) ?? 0) < 0) names.push(move.name);
  }
  return names;
}
