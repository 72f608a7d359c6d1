import path from 'node:path';
import { literal, programOf, textsOf, type Word } from './line.ts';
import { READ_ONLY_GIT } from './read-only-git.ts';
import { FIND, READ_ONLY_PROGRAMS, VERSION_QUERY } from './read-only-programs.ts';
import { readArguments, type Reading, type Usage } from './usage.ts';
import { isSystemProgram } from './wrappers.ts';

const lookUp = (table: Record<string, Usage>, name: string): Usage | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

const readings = new WeakMap<readonly Word[], Reading | undefined>();

/** What a command reads, or undefined when its program is not one that the tables know. */
export function readingOf(words: readonly Word[]): Reading | undefined {
  if (!readings.has(words)) readings.set(words, read(words));
  return readings.get(words);
}

export function onlyReads(words: readonly Word[]): boolean {
  const reading = readingOf(words);
  return reading !== undefined && !reading.doubt;
}

function read(words: readonly Word[]): Reading | undefined {
  if (!isSystemProgram(words)) return undefined;
  const program = programOf(words);
  const args = words.slice(1);
  if (args.length === 1 && VERSION_QUERY.test(`${program} ${args[0]?.text}`)) return { files: [] };
  if (program === 'echo') return { files: args.filter(({ kind }) => kind === 'glob') };
  if (program === 'printf') return readPrintf(args);
  if (program === 'test' || program === '[') return readTest(args);
  if (program === 'find') return readFind(args);
  if (program === 'git') return readGit(args);
  const usage = lookUp(READ_ONLY_PROGRAMS, program);
  return usage && readArguments(usage, args);
}

/** `printf -v` and `%n` set a variable. */
function readPrintf([format, ...args]: Word[]): Reading {
  const isPlain = format?.kind === 'literal' && !/^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(format.text);
  return { files: args.filter(({ kind }) => kind === 'glob'), doubt: isPlain ? undefined : 'it may set a variable' };
}

function readTest(args: Word[]): Reading {
  const isPlain = args.every(({ text, kind }) => kind === 'literal' && /^(-[defhLnrswxz]$|[^-])/.test(text));
  return { files: args, doubt: isPlain ? undefined : 'it is more than a test of a file' };
}

function readFind(args: Word[]): Reading {
  const start = args.findIndex(({ text }) => !/^-[HLP]$/.test(text) && /^[-(!]/.test(text));
  const files = (start < 0 ? args : args.slice(0, start)).filter(({ text }) => !text.startsWith('-'));
  let doubt = args.some(({ kind, text }) => kind === 'glob' && !/^([\w./]|\*\.\w)/.test(text))
    ? 'a glob could expand to an action'
    : undefined;
  for (let index = start < 0 ? args.length : start; index < args.length; index++) {
    const { text } = args[index] as Word;
    if (FIND.files.includes(text)) files.push(args[++index] ?? literal(''));
    else if (FIND.values.includes(text)) index++;
    else if (!FIND.bare.includes(text)) doubt ??= `its option ${text} is not known to only read`;
  }
  return { files, doubt };
}

function readGit(words: Word[]): Reading | undefined {
  let start = 0;
  while (['--no-pager', '-P', '--no-optional-locks'].includes(words[start]?.text ?? '')) start++;
  const folder = words[start]?.text === '-C' ? words[start + 1] : undefined;
  if (folder) start += words[start + 2]?.text === '--no-pager' ? 3 : 2;
  const [name = '', second] = textsOf(words.slice(start, start + 2));
  const twoWords = lookUp(READ_ONLY_GIT, `${name} ${second}`);
  const usage = twoWords ?? lookUp(READ_ONLY_GIT, name);
  if (!usage || folder?.kind === 'glob') return undefined;
  const { files, doubt } = readArguments({ ...usage, risky: true }, words.slice(start + (twoWords ? 2 : 1)));
  // `HEAD~2:src/a.js` names a file too.
  const named = files.map((word) => ({ ...word, text: word.text.replace(/^[^:/]*:(?=[^/])/, '') }));
  if (!folder) return { files: named, doubt };
  const from = (word: Word): Word =>
    /^[/~]/.test(word.text) ? word : { ...word, text: path.join(folder.text, word.text) };
  return { files: [folder, ...named.map(from)], doubt };
}
