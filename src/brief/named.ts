import { nearest } from '../ecosystems/paths.ts';
import { ecosystemOf } from '../ecosystems/registry.ts';
import type { Diagnostic } from '../suite/suite-run.ts';
import type { Block } from './blocks.ts';
import type { Sources } from './sources.ts';

const MAX_NAMES = 12;
const MAX_FILES_PER_NAME = 30;
/** Tools quote the names that they mean. Where one does not, as Go's, a name has a capital inside the sentence. */
const NAME = /(?<=['"`‘])[\w$]{2,}(?=['"`’<[.])|(?<=[ .*])[A-Z]\w{2,}/g;

/** The declarations that diagnostics name, such as the type that lacks a field, however many imports away. */
export async function declarationsNamed(diagnostics: Diagnostic[], sources: Sources): Promise<Block[]> {
  const users = new Map<string, string>();
  for (const { file, path } of diagnostics) {
    for (const name of path[4]?.match(NAME) ?? [])
      if (file && users.size < MAX_NAMES && !users.has(name)) users.set(name, file);
  }
  const found = await Promise.all(
    [...users].map(async ([name, user]) => {
      const code = sources.codeInWorkdir().filter((path) => ecosystemOf(path) === ecosystemOf(user));
      const spellings = ['class', 'interface', 'type', 'struct', 'enum', 'trait', 'function', 'def', 'fn', 'func'];
      const files = await sources.search(
        spellings.map((word) => `${word} ${name}`),
        code,
      );
      const blocks = await sources.blocksIn(files.slice(0, MAX_FILES_PER_NAME));
      const declaring = blocks.filter(
        (block) => block.name === name && (block.kind === 'type' || block.kind === 'function'),
      );
      const best = nearest(
        declaring.map(({ path }) => path),
        user,
      );
      return declaring.filter(({ path }) => path === best);
    }),
  );
  return found.flat();
}
