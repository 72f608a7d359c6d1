import { posix } from 'node:path';
import { SourceFiles } from '../ecosystems/source-files.ts';
import { type Change, textOf } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';

/** The project's files as a copy with some changes has them. */
export class CopyFiles extends SourceFiles {
  readonly #changes: Map<string, Change>;

  /** `root` is the copy's, as its commands see it. */
  constructor(
    tree: Tree,
    workdir: string,
    readonly root: string,
    changes: readonly Change[] = [],
  ) {
    super(tree, workdir, [...tree.files, ...changes.filter(({ before }) => !before).map(({ path }) => path)]);
    this.#changes = new Map(changes.map((change) => [change.path, change]));
  }

  override async text(path: string): Promise<string> {
    const change = this.#changes.get(path);
    return change ? textOf(change.after) : super.text(path);
  }

  /** The file that a tool means, where `/` is the root. A script may have run it in another folder, or put a label before each line. */
  find(printed: string): string | undefined {
    const words = printed.replace('file://', '').trim().split(' ');
    for (const name of words.slice(0, 4).map((_, index) => words.slice(index).join(' '))) {
      const exact = [this.workdir, '.']
        .map((base) => posix.resolve('/', base, name).slice(1))
        .find((path) => this.has(path));
      if (exact) return exact;
      const alike = /^[^/].*\.\w+$/.test(name) ? this.endingWith(name.replace(/^(\.\.?\/)+/, '')) : [];
      if (alike.length === 1) return alike[0];
    }
    return undefined;
  }
}
