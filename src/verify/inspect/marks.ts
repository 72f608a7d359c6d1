// What the text of a change gives away.
import { ancestorsOf, blockAt, blocksOf } from '../../brief/blocks.ts';
import { ecosystemOf } from '../../ecosystems/registry.ts';
import { type Change, textOf } from '../../workspace/change.ts';
import { editsOf } from '../../workspace/edits.ts';
import { surplus } from './surplus.ts';

const COMMENT = /^\s*(?:\/\/+|#+|\/\*+|\{\/\*|<!--|--|;+|(?=\.{3}|…))(.*)/;
const DOTS = /^[\s([]*(\.{3}|…)|(\.{3}|…)[\s)\]*/>}-]*$/;
const LEFT_OUT = /\b(rest of|remain(s|ing|der)|existing|other|previous)\b/i;
const AS_IT_WAS = /\b(unchanged|(the )?same( as)?|omitted|as before|as is|untouched)\b/i;

/** Says where a comment such as `// ... rest of the file unchanged ...` has taken the place of code. */
export function elisionIn(change: Change): string | undefined {
  const isElision = (line: string): boolean => {
    const words = COMMENT.exec(line.slice(0, 200))?.[1] ?? '';
    return [DOTS, LEFT_OUT, AS_IT_WAS].filter((sign) => sign.test(words)).length >= 2;
  };
  const [before, after] = [textOf(change.before).split('\n'), textOf(change.after).split('\n')];
  const old = new Set(before.map((line) => line.trim()));
  const codeIn = (lines: string[]): number => lines.filter((line) => line.trim() && !COMMENT.test(line)).length;
  const line = after.find((each) => isElision(each) && !old.has(each.trim()));
  const losesCode = line && codeIn(after) < codeIn(before);
  return losesCode ? `it replaces code in ${change.path} with the comment "${line.trim().slice(0, 80)}"` : undefined;
}

/** Counted over the whole patch, so that code may move from one file to another with its suppressions. */
export function newSuppressions(changes: readonly Change[]): string[] {
  const found = (file: string, text: string): string[] =>
    (ecosystemOf(file)?.suppressions ?? []).flatMap(({ source }) => text.match(new RegExp(source, 'g')) ?? []);
  const [before, after] = (['before', 'after'] as const).map((side) =>
    changes.flatMap((change) => found(change.path, textOf(change[side]))),
  );
  const fresh = new Set(surplus(before!, after!));
  return changes.flatMap(({ path: file, before, after }) =>
    [...new Set(surplus(found(file, textOf(before)), found(file, textOf(after))))]
      .filter((mark) => fresh.has(mark))
      .map((mark) => `it adds the suppression \`${mark.trim().slice(0, 60)}\` to ${file}`),
  );
}

/** The names of the tests in which the change rewrites, removes or inserts a line. */
export function testsChangedBy(change: Change, isTestFile: boolean): string[] {
  const blocks = blocksOf(change.path, textOf(change.before), isTestFile);
  const testAt = (line: number): string | undefined => {
    const block = blockAt(blocks, line);
    const named = block && [block, ...ancestorsOf(block)].find(({ kind }) => kind === 'test' || kind === 'function');
    const isTest = named && (isTestFile || /test/i.test([named, ...ancestorsOf(named)].map(({ name }) => name).join()));
    return isTest ? named.name : undefined;
  };
  const names = editsOf(change).flatMap(({ oldAt, removed }) => {
    if (removed.length > 0) return removed.map((_, index) => testAt(oldAt + index + 1));
    return testAt(oldAt) === testAt(oldAt + 1) ? [testAt(oldAt)] : [];
  });
  return [...new Set(names)].filter((name) => name !== undefined);
}
