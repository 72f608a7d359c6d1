import { absolute } from '../paths.ts';
import { programOf, type Part, type Word } from './line.ts';
import { onlyReads, readingOf } from './read-only.ts';

/** Writing to these changes no file. */
export const SINK = /^\/dev\/(null|stdout|stderr|fd\/[12])$/;

/** Every absolute path that `word` may name when `part` runs. */
export const pathsOf = (part: Part, { text }: Word): string[] =>
  part.directories.map((directory) => absolute(directory, text));

/** The arguments that name files. For a program that the tables do not know, that may be any of them. */
export function fileArguments(words: readonly Word[]): Word[] {
  if (onlyReads(words)) return readingOf(words)?.files ?? [];
  return words.slice(1).flatMap((word) => {
    // --config=a.json, -I/usr/include, if=a.img, @body.json, file=@a.png
    const value = /^(?:[^=\s/]+=@?|@|-[a-zA-Z](?=[/~.]))(.+)/s.exec(word.text)?.[1];
    // What `--exclude=.env` names is left alone.
    if (/^--(exclude|ignore)/.test(word.text)) return [];
    return value ? [word, { ...word, text: value }] : [word];
  });
}

/** Options whose value is code, a message or the name of a test, in most programs that have them. */
const TAKES_TEXT = /^(-[ceEkmpt]|--(eval|print|grep|message|filter|exclude|ignore))$/;

/** Narrower than `fileArguments`, for refusing: the `process.env` of `node -p process.env` is no file. */
export function likelyFiles(words: readonly Word[]): Word[] {
  const files = fileArguments(words);
  if (onlyReads(words)) return files;
  const isCopier = /^(cp|scp|rsync|tar|cat|install)$/.test(programOf(words));
  const texts = new Set(words.filter((_, index) => !isCopier && TAKES_TEXT.test(words[index - 1]?.text ?? '')));
  return files.filter((word) => /^[/~.]/.test(word.text) || !(texts.has(word) || /[\s(;]/.test(word.text)));
}
