import type { SuiteRun } from '../suite/suite-run.ts';
import type { Tree } from '../workspace/tree.ts';

const SCRIPT = /\.[cm]?[jt]sx?$/;
const DECLARES_TESTS = /(?<![.\w])(test|it|describe|suite)\(\s*['"`]/;

/**
 * The scripts that the runner found tests in, whatever they are called. A runner may also blame a source file for a
 * crash, so each must look the part. In other languages tests go by their file's name, or share it with the code.
 */
export async function testFilesOf(run: SuiteRun, tree: Tree): Promise<Set<string>> {
  const files = new Set<string>();
  for (const file of new Set(run.tests?.flatMap((test) => test.file ?? []))) {
    if (!SCRIPT.test(file) || /\.(test|spec)\./.test(file)) continue;
    const source = (await tree.read(file, 2_000_000))?.toString() ?? '';
    if (DECLARES_TESTS.test(source) && !source.includes('import.meta.vitest')) files.add(file);
  }
  return files;
}
