import { importsOf } from '../ecosystems/registry.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import type { Tree } from '../workspace/tree.ts';
import { failing, type SuiteRun } from './suite-run.ts';

const MAX_FILES = 60;

/** The text of the failing tests' files and of what they import, nearest first. */
export async function codeNear(run: SuiteRun, tree: Tree, workdir: string): Promise<string> {
  const sources = new SourceFiles(tree, workdir);
  const files = new Set(failing(run).flatMap(({ file }) => file ?? []));
  const texts: string[] = [];
  for (const file of files) {
    if (texts.push(await sources.text(file)) === MAX_FILES) break;
    for (const other of await importsOf(file, sources)) files.add(other);
  }
  return texts.join('\n');
}

/** What a red run says of its failures. Once a test has failed, the output may hold anything that a passing one printed. */
export function complaintsOf(run: SuiteRun): string {
  const failures = failing(run).slice(0, 200);
  const output = failures.some(({ kind, message }) => kind !== 'made-up' && message) ? [] : [run.output];
  return [...output, ...failures.map(({ message }) => message ?? '')].join('\n');
}
