import { posix } from 'node:path';
import { isCode } from '../ecosystems/registry.ts';
import { isOfTests, type RoleOf } from '../ecosystems/roles.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import { type Block, blocksOf } from './blocks.ts';

/** Up to this many files are searched by reading them, which is quicker than starting git. */
const MAX_FILES_TO_READ = 200;
const NOT_OURS = /(?:^|\/)(?:vendor|third_party)\/|\.min\.js$/;

/** The files that a brief may show. */
export class Sources extends SourceFiles {
  readonly #blocks = new Map<string, Block[]>();
  #code: string[] | undefined;

  constructor(
    { tree, workdir }: SourceFiles,
    readonly roleOf: RoleOf,
  ) {
    super(tree, workdir);
  }

  readonly isTest = (path: string): boolean => isOfTests(this.roleOf(path));
  readonly isCode = (path: string): boolean =>
    isCode(path) && !NOT_OURS.test(path) && this.roleOf(path) !== 'installed dependency';

  codeInWorkdir(): readonly string[] {
    return (this.#code ??= this.paths.filter((path) => this.isInWorkdir(path) && this.isCode(path)));
  }

  async blocks(path: string): Promise<Block[]> {
    const text = await this.text(path);
    if (!this.#blocks.has(path)) this.#blocks.set(path, blocksOf(path, text, this.isTest(path)));
    return this.#blocks.get(path)!;
  }

  async blocksIn(paths: Iterable<string>): Promise<Block[]> {
    return (await Promise.all([...paths].map((path) => this.blocks(path)))).flat();
  }

  /** Those of `among`, which lie in the workdir, that hold one of the strings. */
  async search(strings: readonly string[], among: readonly string[]): Promise<string[]> {
    if (strings.length === 0) return [];
    if (among.length > MAX_FILES_TO_READ) {
      const patterns = strings.flatMap((string) => ['-e', string]);
      const extensions = new Set(among.map((path) => posix.extname(path)));
      const scope = [...extensions].map((extension) => posix.join(this.workdir, `*${extension}`));
      const listed = await this.tree.git(['grep', '-lzIF', '--no-color', ...patterns, '--', ...scope]);
      const found = new Set(listed?.split('\0'));
      if (listed) return among.filter((path) => found.has(path));
    }
    const paths = among.slice(0, MAX_FILES_TO_READ);
    const texts = await Promise.all(paths.map((path) => this.text(path)));
    return paths.filter((_, index) => strings.some((string) => texts[index]?.includes(string)));
  }
}
