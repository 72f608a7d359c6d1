import { posix } from 'node:path';
import { isCredentialFile } from '../../workspace/credentials.ts';
import type { Tree } from '../../workspace/tree.ts';
import { type Block, blocksOf } from './blocks.ts';
import { groupBy } from './maps.ts';
import { stemOf } from './paths.ts';

const MAX_FILE_BYTES = 1_000_000;
/** Up to this many files are searched by reading them, which is quicker than starting git. */
const MAX_FILES_TO_READ = 200;

/** The files that a brief may show. Every read goes through here, so no hidden file gets in. */
export class Sources {
  readonly #paths: Set<string>;
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #blocks = new Map<string, Block[]>();
  #byStem: Map<string, string[]> | undefined;
  #byFolder: Map<string, string[]> | undefined;

  constructor(
    readonly tree: Tree,
    readonly paths: readonly string[],
    readonly workdir: string,
  ) {
    this.#paths = new Set(paths);
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  withStem(stem: string): readonly string[] {
    this.#byStem ??= groupBy(this.paths, stemOf);
    return this.#byStem.get(stem) ?? [];
  }

  inFolder(folder: string): readonly string[] {
    this.#byFolder ??= groupBy(this.paths, posix.dirname);
    return this.#byFolder.get(folder) ?? [];
  }

  /** Files whose path ends with these whole segments. */
  endingWith(tail: string): string[] {
    return this.withStem(stemOf(tail)).filter((path) => path === tail || path.endsWith(`/${tail}`));
  }

  under(folder: string): readonly string[] {
    const prefix = `${folder}/`;
    return folder === '.' ? this.paths : this.paths.filter((path) => path.startsWith(prefix));
  }

  /** Empty for a file that is missing, binary, huge or a credential. */
  async text(path: string): Promise<string> {
    if (!this.#texts.has(path)) this.#texts.set(path, this.#read(path));
    return (await this.#texts.get(path)) ?? '';
  }

  async blocks(path: string): Promise<Block[]> {
    const text = await this.text(path);
    if (!this.#blocks.has(path)) this.#blocks.set(path, blocksOf(path, text));
    return this.#blocks.get(path)!;
  }

  async #read(path: string): Promise<string | undefined> {
    if (!this.has(path) || isCredentialFile(path)) return undefined;
    const bytes = await this.tree.read(path, MAX_FILE_BYTES);
    return bytes?.includes(0) ? undefined : bytes && new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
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
