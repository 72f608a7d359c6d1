import { posix } from 'node:path';
import { isCredentialFile } from '../../workspace/credentials.ts';
import type { Tree } from '../../workspace/tree.ts';
import { type Block, blocksOf } from './blocks.ts';
import { isCode, stemOf } from './paths.ts';

const MAX_FILE_BYTES = 1_000_000;
/** Up to this many files are searched by reading them, which is quicker than starting git. */
const MAX_FILES_TO_READ = 200;

/** The files that a brief may show. Every read goes through here, so no hidden file gets in. */
export class Sources {
  readonly #paths: Set<string>;
  /** Each path, between `\0/` and `\0`. */
  readonly #listing: string;
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #blocks = new Map<string, Block[]>();
  readonly #lookups = new Map<string, string[]>();
  #code: string[] | undefined;

  constructor(
    readonly tree: Tree,
    readonly paths: readonly string[],
    readonly workdir: string,
  ) {
    this.#paths = new Set(paths);
    this.#listing = `\0/${paths.join('\0/')}\0`;
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  withStem(stem: string): string[] {
    return this.#containing(`/${stem}.`).filter((path) => stemOf(path) === stem);
  }

  inFolder(folder: string): string[] {
    return this.#containing(folder === '.' ? '\0/' : `\0/${folder}/`).filter((path) => posix.dirname(path) === folder);
  }

  /** Files whose path ends with these whole segments. */
  endingWith(tail: string): readonly string[] {
    return this.#containing(`/${tail}\0`);
  }

  /** A brief asks for few names, so scanning one long string beats indexing every path. */
  #containing(part: string): readonly string[] {
    let found = this.#lookups.get(part);
    if (found) return found;
    this.#lookups.set(part, (found = []));
    for (let at = this.#listing.indexOf(part); at >= 0;) {
      const end = this.#listing.indexOf('\0', at + 1);
      found.push(this.#listing.slice(this.#listing.lastIndexOf('\0', at) + 2, end));
      at = this.#listing.indexOf(part, end);
    }
    return found;
  }

  isInWorkdir(path: string): boolean {
    return this.workdir === '.' || path.startsWith(`${this.workdir}/`);
  }

  codeInWorkdir(): readonly string[] {
    return (this.#code ??= this.paths.filter((path) => this.isInWorkdir(path) && isCode(path)));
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
