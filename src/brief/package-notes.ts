// What an installed package says of itself: its changelog, and the declarations of what the project uses.
import { posix } from 'node:path';
import type { Move } from '../dependencies/moves.ts';
import { quote } from '../sandbox/quote.ts';
import { runCommand } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Block, blocksOf, partsOf, textOf } from './blocks.ts';
import { changelogBetween, sectionsAbout } from './changelog.ts';
import { beginning, fenced, heading } from './layout.ts';

const CHANGELOG = /^(change|history|news|release|migrat|upgrad)[\w-]*(\.(md|markdown|rst|txt))?$/i;
const README = /^(readme(\.\w+)?|METADATA)$/i;
const FOREIGN = /(^|\/)(node_modules|bin|tests?|testdata|examples?|benches|internal)\//;
const MAX_FILES = 2000;
const MAX_FILES_TO_READ = 12;
const MAX_FILE_BYTES = 2_000_000;
const MAX_DECLARATION_BYTES = 1200;
const MAX_COMMENT_LINES = 5;
const MAX_NAMES = 20;
const HEADING_BYTES = 60;
const KEYWORDS = 'def|class|function|fn|func|type|struct|trait|enum|interface|const|var|\\)';
/** Gives a command the lines of its input as arguments. */
const EACH = `tr '\\n' '\\0' | xargs -0`;

/** `names` are what the project uses of it, the likeliest first. */
export async function describePackage(
  sandbox: Sandbox,
  moved: Move,
  names: string[],
  maxBytes: number,
): Promise<string[]> {
  const { name, from = '', manifest, project } = moved;
  const to = moved.to!.split(', ').at(-1)!;
  const cwd = manifest ? posix.dirname(manifest) : project.root;
  const output = async (command: string, input?: string): Promise<string[]> => {
    const chunks: Buffer[] = [];
    await runCommand(sandbox, command, {
      cwd,
      timeout: 20_000,
      input: Buffer.from(input ?? ''),
      onStdout: (chunk) => chunks.push(chunk),
    });
    return Buffer.concat(chunks).toString().split('\n').filter(Boolean);
  };
  const read = async (file: string | undefined): Promise<string> =>
    file ? (await sandbox.read(file, MAX_FILE_BYTES).catch(() => '')).toString().replaceAll('\r\n', '\n') : '';

  const places = await output(`{ ${project.manager.locate({ name, version: to })}\n} | head -${MAX_FILES}`);
  if (places.length === 0) return [];
  const listed = await output(
    `${EACH} sh -c 'find "$@" -maxdepth 5 -type f' sh | head -${10 * MAX_FILES}`,
    places.join('\n'),
  );
  const folder = places.reduce((common, place) => commonFolder(common, place));
  const inner = (file: string): string =>
    posix.relative(places.find((place) => file.startsWith(`${place}/`)) ?? folder, file);
  const files = listed
    .filter((file) => !FOREIGN.test(inner(file)))
    .sort((a, b) => a.split('/').length - b.split('/').length || a.length - b.length);
  const part = (file: string, text: string): string[] =>
    text ? [`${heading(`${name}: ${inner(file)}`, 'excerpts')}\n${fenced(text)}`] : [];

  const named = (pattern: RegExp): string | undefined => files.find((file) => pattern.test(posix.basename(file)));
  const [log, readme] = [named(CHANGELOG), named(README)];
  const entries = changelogBetween(await read(log), from, to, names, maxBytes * 0.55);
  const parts = entries
    ? part(log!, entries)
    : part(readme!, sectionsAbout(await read(readme), names, maxBytes * 0.45));

  const kinds = project.manager.declarations.map((pattern) => files.filter((file) => pattern.test(file)));
  const declaring = kinds.find((found) => found.length > 0) ?? [];
  const entry = declaring.find((file) => /\/(index|__init__|lib)\.[.\w]+$/.test(file)) ?? declaring[0];
  if (!entry) return parts;
  const wanted = names.slice(0, MAX_NAMES);
  const pattern = `(${KEYWORDS}) (${wanted.join('|').replaceAll('$', '\\$')})\\b`;
  const holding = wanted.length > 0 ? await output(`${EACH} grep -lE -e ${quote(pattern)}`, declaring.join('\n')) : [];
  const toRead = [...new Set([entry, ...holding])].slice(0, MAX_FILES_TO_READ);
  const blocks = (await Promise.all(toRead.map(async (file) => blocksOf(file, await read(file))))).flat();

  const room = maxBytes - Buffer.byteLength(parts.join('\n'));
  const chosen = declarationsOf(wanted, blocks, entry, room);
  const declared = [...Map.groupBy(chosen, ({ path }) => path)].flatMap(([file, own]) => part(file, textOf(own)));
  return [...parts, ...declared];
}

/** Each name's declaration, for as long as there is room. */
function declarationsOf(names: string[], blocks: Block[], entry: string, room: number): Pick<Block, 'path' | 'text'>[] {
  const outer = blocks.filter(({ parent }) => !parent);
  const members = blocks.filter(({ parent, kind }) => parent?.kind === 'type' && kind !== 'value');
  const found = names.map((name) => [...outer, ...members].find((block) => block.name === name));
  const shown = found.flatMap((block) =>
    block ? [{ path: block.path, text: beginning(outlineOf(block), MAX_DECLARATION_BYTES) }] : [],
  );
  // A name that is gone has no declaration. What the package offers in its place is in its entry file.
  const offered = outer.filter(({ path }) => path === entry).flatMap(({ text }) => text.match(/^[a-z_].*/gm) ?? []);
  if (!found[0]) shown.unshift({ path: entry, text: beginning(offered.join('\n'), Math.min(room / 2, 2000)) });
  const fits = ({ text }: { text: string }): boolean =>
    text.length + HEADING_BYTES <= room && (room -= Buffer.byteLength(text) + HEADING_BYTES) >= 0;
  return shown.filter(fits);
}

/** The start of its comment, and then its code if that is short, or else its signature and those of its public members. */
function outlineOf(block: Block): string {
  const [comment, code] = splitOf(block);
  const members = block.kind === 'type' ? block.children.filter(({ name = '' }) => /^(?!_[^_])\w\w/.test(name)) : [];
  const body = block.children.length > 0 ? [signatureOf(code)] : [code.trimEnd()];
  return [
    ...comment.slice(0, MAX_COMMENT_LINES),
    ...body,
    ...members.map((each) => `  ${signatureOf(splitOf(each)[1])}`),
  ].join('\n');
}

function splitOf(block: Block): [comment: string[], code: string] {
  const text = textOf(partsOf(block));
  const at = Math.max(0, text.search(/^[ \t]*[\w$]/m));
  return [text.slice(0, at).match(/^.*\w.*/gm) ?? [], text.slice(at)];
}

/** Up to the first end of a line that is outside parentheses. */
function signatureOf(code: string): string {
  const lines = code.split('\n', 30);
  let depth = 0;
  const last = lines.findIndex((line) => (depth += line.split('(').length - line.split(')').length) <= 0);
  return lines
    .slice(0, Math.max(0, last) + 1)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 300);
}

function commonFolder(folder: string, path: string): string {
  return folder === '/' || folder === '.' || `${path}/`.startsWith(`${folder}/`)
    ? folder
    : commonFolder(posix.dirname(folder), path);
}
