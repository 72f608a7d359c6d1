// The tests to start with, from another run's account of its failures. A wrong guess costs time, and nothing else.
import { posix } from 'node:path';
import { readJunit } from '../ecosystems/formats/junit.ts';
import { ecosystemOf } from '../ecosystems/registry.ts';
import { roleByPath } from '../ecosystems/roles.ts';
import type { SourceFiles } from '../ecosystems/source-files.ts';
import type { Selection, TestCase } from './suite-run.ts';

/** With more failures, so much is broken that the whole suite is the place to start. */
const MAX_FAILURES = 200;
const MAX_MESSAGE_CHARS = 10_000;

/** A failure as a JUnit file or an earlier result has it. Its name is that of its class or file, ` > `, and its own. */
export interface Reported {
  name: string;
  file?: string;
  message?: string;
}

export function failuresInJunit(xml: string): Reported[] {
  const failures: Reported[] = [];
  readJunit(xml, 'The report', (test) => void (test.status === 'failed' && failures.push(test)));
  return failures;
}

export function leadOf(failures: readonly Reported[], sources: SourceFiles): Selection | undefined {
  const tests = (failures.length > MAX_FAILURES ? [] : failures).flatMap((failure) =>
    filesOf(failure, sources).flatMap((file) => testIn(file, failure.name) ?? []),
  );
  return tests.length > 0 ? { tests } : undefined;
}

/** The test files that a failure names by path, by class, or in its stack. The paths may be another machine's. */
function filesOf({ name, file = '', message = '' }: Reported, sources: SourceFiles): string[] {
  const sharesEnd = (a: string, b: string): boolean => `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);
  const named = (text: string): string[] =>
    text
      .split(/[\s:()'",]+/)
      .filter(ecosystemOf)
      .flatMap((word) =>
        sources.endingWith(posix.basename(word)).filter((path) => sharesEnd(path, posix.normalize(word))),
      );
  const parts = name.split(' > ')[0]!.split(/[.$]/);
  const byClass = parts.flatMap((stem, index) => {
    const scope = parts.slice(0, index + 1).join('/');
    return sources.withStem(stem).filter((path) => sharesEnd(path.slice(0, path.lastIndexOf('.')), scope));
  });
  const mayHoldTests = (path: string): boolean =>
    sources.isInWorkdir(path) &&
    (/^(likely )?test$/.test(roleByPath(path) ?? '') || ecosystemOf(path)?.testsBesideCode === true);
  const guesses = [named(`${file} ${name}`), byClass, named(message.slice(0, MAX_MESSAGE_CHARS))];
  return guesses.map((paths) => [...new Set(paths)].filter(mayHoldTests)).find(({ length }) => length) ?? [];
}

/** All the runners of one language are told the same of what to run, so any that can select the test will do. */
function testIn(file: string, name: string): TestCase | undefined {
  const titles = name.split(' > ').at(-1)!.split('/');
  for (const runner of ecosystemOf(file)?.runners ?? []) {
    const test: TestCase = { id: name, name, file, status: 'failed', path: [runner.name, file, ...titles] };
    if (runner.selector?.(test)) return test;
  }
}
