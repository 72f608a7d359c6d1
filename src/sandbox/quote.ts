/** The words as bash source, such that bash reads each back as that one word. */
export function quote(...words: string[]): string {
  return words.map((word) => (/^[\w%+,./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
