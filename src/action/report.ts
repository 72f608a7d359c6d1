import path from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { DEFAULT_OUT } from '../cli/flags.ts';
import { mergeResults } from '../report/merge.ts';
import { UsageError } from '../task/errors.ts';
import { exitCodeOf, worstVerdict } from '../transcript/verdict.ts';
import { input, listInput } from './inputs.ts';
import { handOver } from './results.ts';

export async function report(): Promise<number> {
  const patterns = listInput('results');
  const folders = patterns.length > 0 ? (await Promise.all(patterns.map(foldersAt))).flat() : [DEFAULT_OUT];
  const out = path.resolve(input('out') ?? DEFAULT_OUT);
  const summary = await mergeResults(folders, out);
  handOver(summary, out);
  return exitCodeOf(worstVerdict(summary.tasks));
}

/** Expands a glob, which for an input no shell has done. */
async function foldersAt(pattern: string): Promise<string[]> {
  if (!isDynamicPattern(pattern)) return [pattern];
  const folders = await glob(pattern, { onlyDirectories: true, expandDirectories: false });
  if (folders.length === 0) throw new UsageError(`No folder of results matches ${pattern}.`);
  return folders.sort();
}
