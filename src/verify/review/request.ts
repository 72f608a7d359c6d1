// What a review is shown beside the diff. It never holds the `verify` commands, since a denial is passed on to the model.
import { posix } from 'node:path';
import { isImport } from '../../brief/blocks.ts';
import { describeFlakes } from '../../brief/flakes.ts';
import { beginning, fenced } from '../../brief/layout.ts';
import { failuresIn, type Research } from '../../brief/research.ts';
import type { Sources } from '../../brief/sources.ts';
import { identifiersIn } from '../../brief/words.ts';
import { stemOf } from '../../ecosystems/paths.ts';
import { importsOf } from '../../ecosystems/registry.ts';
import type { Protection } from '../../suite/protection.ts';
import { isRed } from '../../suite/suite-run.ts';
import type { Task } from '../../task/task.ts';
import { type Change, textOf } from '../../workspace/change.ts';
import type { Tree } from '../../workspace/tree.ts';
import type { ReviewNeed } from '../evidence.ts';
import { commitsBehind } from './commits.ts';
import { codeUnderTest, failingTests, generators } from './excerpts.ts';

/** In bytes. With a small diff they add up to about 8,000 tokens, and an ordinary request takes a third of that. */
const ROOM = { prompt: 1500, failures: 2000, tests: 6000, source: 2500, sourceOfHelper: 8000 };
const MAX_FILES_LISTED = 30;
const MAX_IMPORTERS = { read: 40, named: 5 };

const FLAKY = 'The patch is to repair flaky tests';
const NO_REPAIR =
  'Runs cannot tell a cause that is gone from one that is rarer. Deny a longer sleep or timeout, a retry, a weaker assertion or a wider tolerance, ' +
  'and a pinned order or seed that hides a fault in the code. Waiting for the event itself, resetting shared state, controlling the clock, ' +
  'and not asserting an order that nothing promises are repairs.';

/** The project that a patch is for. */
export interface Subject {
  task: Task;
  tree: Tree;
  protection: Protection;
  research: Research;
  /** The names of the files and variables that the sandbox kept from the tests. */
  withheld: string[];
  redact: (text: string) => string;
}

const section = (title: string, ...parts: (string | false | undefined)[]): string =>
  parts.some(Boolean) ? [`# ${title}`, ...parts.filter(Boolean)].join('\n') : '';
const listed = (lines: readonly string[]): string => (lines.length > 0 ? fenced(lines.join('\n')) : '');

/** The same for each part of a patch. */
export async function backgroundOf({ patch, shown, concerns, denial }: ReviewNeed, subject: Subject): Promise<string> {
  const { task, protection, research, withheld } = subject;
  const { run, sources } = research;
  const files = await Promise.all(
    patch.changes.slice(0, MAX_FILES_LISTED).map(async ({ path, before, after }) => {
      const importers = before ? await importersOf(path, sources) : [];
      const role = protection.roleOf(path) ?? (sources.isCode(path) ? 'source' : 'not code');
      const state = !before ? ', new' : after ? '' : ', deleted';
      const users = importers.length > 0 ? `; used by ${importers.slice(0, MAX_IMPORTERS.named).join(', ')}` : '';
      const servesTests = !sources.isCode(path) || sources.isTest(path) || importers.every(sources.isTest);
      return {
        servesTests,
        line: `${path} (${role}${state}${protection.isEditable(path) ? ', editable' : ''})${users}`,
      };
    }),
  );
  // A machine has hundreds of variables, so only those count that the changed code or the failures name.
  const names = identifiersIn([run.output, ...patch.changes.map(({ before }) => textOf(before))].join('\n'));
  const keptOut = withheld.filter((name) => !/^\w+$/.test(name) || (name.length > 3 && names.has(name)));
  const isOfTests = files.every(({ servesTests }) => servesTests);
  const sourceRoom = isOfTests ? ROOM.sourceOfHelper : ROOM.source;
  return [
    section(
      'What must pass',
      listed([task.test, ...task.checks.map(({ run }) => run)].filter(Boolean)),
      task.prompt && fenced(beginning(task.prompt, ROOM.prompt)),
    ),
    section(
      'Failures before the patch',
      isRed(run)
        ? fenced(failuresIn(research, ROOM.failures))
        : 'None. The patch has nothing to turn green, so ask only whether it weakens a check.',
    ),
    section(FLAKY, shown.flakes && `${NO_REPAIR}\n${fenced(beginning(describeFlakes(shown.flakes), ROOM.failures))}`),
    section('The failing tests, before the patch', isRed(run) && (await failingTests(research, ROOM.tests))),
    section(
      'Other code under test',
      isRed(run) && (await codeUnderTest(research, patch.changes, sourceRoom, !isOfTests)),
    ),
    section('What may generate the changed files', await generators(research, patch.changes, ROOM.source)),
    research.intent,
    section('Changed files', listed(files.map(({ line }) => line))),
    section(
      'Unlocked files, with the claims of their author',
      listed(patch.unlocked.map(({ file, reason }) => `${file}: ${reason}`)),
    ),
    section('Hints from the runner, which honest patches get too', listed(concerns)),
    section('Kept from the tests by the sandbox', listed(keptOut.slice(0, MAX_FILES_LISTED))),
    section('Why an earlier patch for this task was denied', denial && fenced(denial)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What one part of a patch needs beside its diff. */
export async function surroundingsOf(changes: readonly Change[], { tree }: Subject): Promise<string> {
  return section('Commits that last touched the changed lines', listed(await commitsBehind(changes, tree)));
}

async function importersOf(file: string, sources: Sources): Promise<string[]> {
  const folder = file.split('/').at(-2);
  const mentioning = await sources.search([stemOf(file)], sources.codeInWorkdir());
  const nearby = sources.codeInWorkdir().filter((other) => other.split('/').at(-2) === folder);
  const candidates = [...new Set([...mentioning, ...nearby])].slice(0, MAX_IMPORTERS.read);
  const declared = (await sources.blocks(file)).flatMap(({ name, parent }) => (name && !parent ? [name] : []));
  const importers = await Promise.all(
    candidates.map(async (other) => {
      const blocks = await sources.blocks(other);
      // Where a folder's files see each other with no import, one must at least use a name of the other.
      const names = identifiersIn(blocks.map(({ text }) => text).join('\n'));
      const isNamed =
        posix.dirname(other) !== posix.dirname(file) ||
        blocks.some((block) => isImport(block) && block.text.includes(stemOf(file)));
      const uses = isNamed || declared.some((name) => names.has(name));
      return uses && (await importsOf(other, sources)).includes(file) ? [other] : [];
    }),
  );
  return importers.flat().sort((a, b) => Number(sources.isTest(a)) - Number(sources.isTest(b)));
}
