// Failures that the task lists under `known`. They do not count, and the model is not shown them.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { runnerOf } from '../ecosystems/registry.ts';
import type { Task } from '../task/task.ts';
import type { Result } from '../transcript/format.ts';
import { matcher } from './protection.ts';
import type { SuiteRun, TestCase } from './suite-run.ts';

const isFailure = ({ status }: TestCase): boolean => status === 'failed';

/** Whether one pattern covers a test: by its file, its name, or the name of a group that holds it. */
function knownBy(pattern: string, task: Task): (test: TestCase) => boolean {
  const glob = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  const title = new RegExp(`(^| > |::)${glob}($| > |::|[/[])`, 's');
  const isListedFile = matcher(task, [pattern]);
  return ({ name, file, kind, path: scope }) => {
    if (kind !== 'made-up') return title.test(name) || title.test(scope.at(-1)!) || Boolean(file && isListedFile(file));
    // This failure stands for tests that never ran, so it is known only if all of them would be.
    if (scope.length < 2 || name.endsWith(' did not finish')) return false;
    const isWithinFile = file && scope.some((part) => part.endsWith(path.basename(file)));
    return title.test(name) || Boolean(isWithinFile && isListedFile(file));
  };
}

export function setAsideKnown(all: TestCase[], task: Task): Pick<SuiteRun, 'tests' | 'known'> {
  if (task.known.length === 0) return { tests: all };
  const patterns = task.known.map((pattern) => knownBy(pattern, task));
  const known = new Set(all.filter((test) => patterns.some((covers) => covers(test))));
  // A test with no message of its own failed only because its subtests did.
  const parents = new Set([...known].filter(isFailure).flatMap(groupsOf));
  const followed = all.filter(
    (test) => isFailure(test) && !test.kind && !test.message && parents.has(String(test.path)),
  );
  const aside = new Set([...known, ...followed]);
  return { tests: all.filter((test) => !aside.has(test)), known: [...aside] };
}

function groupsOf({ path: scope }: TestCase): string[] {
  return scope.map((_, depth) => String(scope.slice(0, depth)));
}

/** What a whole run shows of the task's list, so that a person can keep the list short. */
export function accountOfKnown({ known = [] }: SuiteRun, task: Task): Result['known'] {
  if (task.known.length === 0) return undefined;
  const named = (status: string): string[] => known.filter((test) => test.status === status).map(({ name }) => name);
  const unmatched = task.known.filter((pattern) => !known.some(knownBy(pattern, task)));
  return { failed: named('failed'), passed: named('passed'), unmatched };
}

/** A known failure that no probe could keep out of the exit code. */
export function unexcused({ known }: SuiteRun): TestCase | undefined {
  return known?.find((test) => isFailure(test) && (!runnerOf(test) || runnerOf(test)?.cannotExcuse));
}

/** The run's output, less the lines that name a known failure or repeat what it said. */
export function withoutKnown({ known = [], output }: SuiteRun): string {
  const failures = known.filter(isFailure);
  const titles = failures.flatMap(({ path: scope, kind }) => scope.slice(kind === 'assertion' ? -2 : -1));
  const said = failures
    .flatMap(({ message = '' }) => message.split('\n'))
    .map((line) => line.replace(/^\s*\w*Error\b.*?: /, '').trim())
    .filter((line) => line.length > 5);
  const parts = [...new Set([...titles.filter(Boolean), ...said])].slice(0, 2000);
  return stripVTControlCharacters(output)
    .split('\n')
    .filter((line) => !parts.some((part) => line.includes(part)))
    .join('\n');
}
