// Catch2 names only the tests that do not pass, so the rest come from the program's own list.
import { quote } from '../../sandbox/quote.ts';
import type { Ask } from '../ecosystem.ts';
import type { Inside, Program } from './program.ts';

const TOTALS = /^All tests passed \(.* in (\d+) test cases?\)$|^test cases: +(\d+)(.*)$/m;

/** Long names are wrapped, even within a word. */
const squeezed = (name: string): string => name.replace(/[\s-]/g, '');

export async function readCatch2({ name, command, output }: Program, ask: Ask): Promise<Inside | undefined> {
  const totals = TOTALS.exec(output);
  if (!totals) return undefined;
  const total = Number(totals[1] ?? totals[2]);
  const counted = (word: string): number => Number(new RegExp(`(\\d+) ${word}(?! as)`).exec(totals[3] ?? '')?.[1] ?? 0);

  // `catch_discover_tests` gives each test an entry.
  const isDiscovered = total === 1 && command.length > 1;
  const names = isDiscovered ? [name] : await listTests(quote(...command), ask);
  const longestFirst = names.toSorted((a, b) => b.length - a.length);

  // Headings and what is said under them take turns. A heading is the test's name, and then its sections.
  const parts = output.slice(0, totals.index).split(/^-{79}\n/m);
  const said = new Map<string | undefined, string>();
  for (let at = 1; at + 1 < parts.length; at += 2) {
    const heading = squeezed(parts[at]!);
    const owner = isDiscovered ? name : longestFirst.find((each) => heading.startsWith(squeezed(each)));
    said.set(owner, `${said.get(owner) ?? ''}${parts[at]}${parts[at + 1]}`);
  }

  const tests = names.map((each): Inside['tests'][number] => {
    const message = said.get(each) ?? '';
    const [, file, line] = /^(\S+):(\d+): FAILED:$/m.exec(message) ?? [];
    // Only the totals tell a failure that was expected.
    const isSkipped = file ? counted('failed') === 0 : /^\S+:\d+: SKIPPED:$/m.test(message);
    const status = isSkipped ? 'skipped' : file ? 'failed' : 'passed';
    return { name: each, status, message, file, line: Number(line) };
  });
  const found = (word: string): number => tests.filter(({ status }) => status === word).length;
  const agrees =
    names.length === total &&
    found('failed') === counted('failed') &&
    found('skipped') === counted('skipped') + counted('failed as expected');
  return { tests: agrees ? tests : [], finished: true };
}

/** Version 3 refuses the way in which version 2 is asked. */
async function listTests(command: string, ask: Ask): Promise<string[]> {
  const list = await ask(`${command} --list-test-names-only | grep . || ${command} --list-tests --verbosity quiet`);
  return list.split('\n').filter(Boolean);
}
