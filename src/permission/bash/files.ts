import { absolute } from '../paths.ts';
import type { Part, Word } from './line.ts';
import { readingOf } from './read-only.ts';

/** Writing to these changes no file. */
export const SINK = /^\/dev\/(null|stdout|stderr|fd\/[12])$/;

/** Every absolute path that `word` may name when `part` runs. */
export const pathsOf = (part: Part, { text }: Word): string[] =>
  part.directories.map((directory) => absolute(directory, text));

/** The arguments that name files. For a program that the tables do not know, that may be any of them. */
export function fileArguments(words: readonly Word[]): Word[] {
  const reading = readingOf(words);
  if (reading && !reading.doubt) return reading.files;
  return words.slice(1).flatMap((word) => {
    // --config=a.json, -I/usr/include, if=a.img, @body.json, file=@a.png
    const value = /^(?:[^=\s/]+=@?|@|-[a-zA-Z](?=[/~.]))(.+)/s.exec(word.text)?.[1];
    // What `--exclude=.env` names is left alone.
    if (/^--(exclude|ignore)/.test(word.text)) return [];
    return value ? [word, { ...word, text: value }] : [word];
  });
}
