import { posix } from 'node:path';
import { isCredentialFile } from '../workspace/credentials.ts';
import type { Tree } from '../workspace/tree.ts';
import { stemOf } from './paths.ts';

const MAX_FILE_BYTES = 1_000_000;
const MAX_FILES_TO_MATCH = 200;

/** The project's files, to look up and to read. Every read goes through here, so no hidden file gets in. */
export class SourceFiles {
  #paths: Set<string> | undefined;
  /** Each path, between `\0/` and `\0`. */
  #listing: string | undefined;
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #lookups = new Map<string, string[]>();

  constructor(
    readonly tree: Tree,
    readonly workdir: string,
    readonly paths = tree.files,
  ) {}

  has(path: string): boolean {
    return (this.#paths ??= new Set(this.paths)).has(path);
  }

  isInWorkdir(path: string): boolean {
    return this.workdir === '.' || path.startsWith(`${this.workdir}/`);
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

  /** Few names are asked for, so scanning one long string beats indexing every path. */
  #containing(part: string): readonly string[] {
    let found = this.#lookups.get(part);
    if (found) return found;
    this.#lookups.set(part, (found = []));
    const listing = (this.#listing ??= `\0/${this.paths.join('\0/')}\0`);
    for (let at = listing.indexOf(part); at >= 0;) {
      const end = listing.indexOf('\0', at + 1);
      found.push(listing.slice(listing.lastIndexOf('\0', at) + 2, end));
      at = listing.indexOf(part, end);
    }
    return found;
  }

  /** Empty for a file that is missing, binary, huge or a credential. */
  async text(path: string): Promise<string> {
    if (!this.#texts.has(path)) this.#texts.set(path, this.#read(path));
    return (await this.#texts.get(path)) ?? '';
  }

  async anyHolds(paths: readonly string[], pattern: RegExp): Promise<boolean> {
    const texts = await Promise.all(paths.slice(0, MAX_FILES_TO_MATCH).map((path) => this.text(path)));
    return texts.some((text) => pattern.test(text));
  }

  async #read(path: string): Promise<string | undefined> {
    if (!this.has(path) || isCredentialFile(path)) return undefined;
    const bytes = await this.tree.read(path, MAX_FILE_BYTES);
    return bytes?.includes(0) ? undefined : bytes && new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  }
}
