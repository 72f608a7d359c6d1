import { type Change, MODES } from '../workspace/change.ts';
import type { SourceFiles } from './source-files.ts';

/** What a build tool leaves of its work on the unpatched code, so that later runs need not do it again. */
export interface Build {
  /** The folders in which a run that wrote these files has used the tool. */
  folders(written: readonly string[], sources: SourceFiles): string[];
  /** Matches the path, from such a folder, of a file that the compiler wrote and no test did. */
  products?: RegExp;
  /** Bash that prints the folders to keep whole, such as the tool's caches, once it has rid them of test results. */
  caches?: string;
  /** Bash for each such folder that removes what the tool might wrongly take for current, if there can be any. */
  outdate?(changes: readonly Change[], sources: SourceFiles): string | undefined | Promise<string>;
}

/** The folders from which a written file's path matches `marker`. */
export function markedBy(marker: RegExp): (written: readonly string[]) => string[] {
  const pattern = new RegExp(`(^|/)(${marker.source})`);
  const folders = (path: string): string[] => (pattern.test(path) ? [path.slice(0, path.search(pattern)) || '.'] : []);
  return (written) => [...new Set(written.flatMap(folders))];
}

/** A file that is written in place is newer than its products. A new file, or a link to an old one, goes unnoticed. */
export const isEdit = ({ before, after }: Change): boolean =>
  before !== undefined && after !== undefined && after.mode !== MODES.link;
