import path from 'node:path';
import { type Change, textOf } from '../workspace/change.ts';

const RUST_TEST = /#!?\[\s*(?:[\w:]*test\b|cfg\s*\(\s*(?:(?:all|any)\s*\([^\]]*?)?(?<!not\s*\(\s*)\btest\b)/g;
const RUST_PROSE = /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.[^']{0,8})'/g;
const SCRIPT_PROSE = /\/\/.*|\/\*[^]*?\*\/|(["'])(?:(?!\1)[^\\\n]|\\.)*\1|`(?:[^`\\]|\\[^])*`/g;

interface Found {
  tests: string[];
  /** Examples in documentation, of which a fix may add more. */
  examples: string[];
}

/** The files among the changes in which a test was altered, removed or added. A test may move to another file. */
export function filesWithChangedTests(changes: readonly Change[]): string[] {
  const files = changes.map(({ path: file, before, after }) => ({
    file,
    before: findTests(file, textOf(before)),
    after: findTests(file, textOf(after)),
  }));
  const count = (side: 'before' | 'after', kind: keyof Found, text: string): number =>
    files.flatMap((each) => each[side][kind]).filter((other) => other === text).length;
  return files
    .filter(
      ({ before, after }) =>
        [...before.tests, ...after.tests].some(
          (text) => count('before', 'tests', text) !== count('after', 'tests', text),
        ) || before.examples.some((text) => count('before', 'examples', text) > count('after', 'examples', text)),
    )
    .map(({ file }) => file);
}

function findTests(file: string, source: string): Found {
  const text = source.replace(/[ \t\r]+$/gm, '');
  const extension = path.extname(file);
  const found: Found = { tests: [], examples: [] };
  if (extension === '.rs') {
    found.tests = bracedItems(text, RUST_TEST, RUST_PROSE);
    const docs = (text.match(/^[ \t]*\/\/[/!].*|\/\*[*!][^]*?\*\//gm) ?? []).join('\n');
    found.examples = docs.match(/```[^]*?```/g) ?? [];
  } else if (['.py', '.rst', '.md', '.txt'].includes(extension)) {
    found.tests = [
      ...text.matchAll(/^(?:@.*\n)*(?:(?:async )?def test_|class \w+\(.*TestCase\)).*(?:\n+[ \t].*)*/gm),
    ].map(String);
    found.examples = text.match(/^[ \t]*>>> .*(?:\n(?![ \t]*(?:"""|'''))[ \t]*\S.*)*/gm) ?? [];
  } else if (/^\.[cm]?[jt]sx?$/.test(extension)) {
    found.tests = bracedItems(text, /\bif\s*\(\s*import\.meta\.vitest\b/g, SCRIPT_PROSE);
  }
  const unindent = (block: string): string => block.replace(/^[ \t]+/gm, '');
  return { tests: found.tests.map(unindent), examples: found.examples.map(unindent) };
}

/** Each item that `marker` begins, from the attributes before it to its closing brace or semicolon. */
function bracedItems(source: string, marker: RegExp, prose: RegExp): string[] {
  const code = source.replace(prose, (text) => ' '.repeat(text.length));
  const items: string[] = [];
  let end = 0;
  for (const { index } of code.matchAll(marker)) {
    if (index < end) continue;
    const attributes = /(#\[[^\]]*\]\s*)+$/.exec(code.slice(Math.max(end, index - 1000), index))?.[0] ?? '';
    let depth = 0;
    for (end = index; end < code.length;) {
      const character = code.charAt(end++);
      if ('{[('.includes(character)) depth++;
      if ('}])'.includes(character)) depth--;
      if (depth <= 0 && (character === '}' || character === ';')) break;
    }
    items.push(source.slice(index - attributes.length, end));
  }
  return items;
}
