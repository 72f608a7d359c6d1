/** The shortest run that is looked for. The 32-bit hash shifts four bits a character, so it covers the last eight. */
export const MIN_RUN = 8;

/** A stretch that a text shares with `secret`. `offset` is where it starts in that. */
export interface Run {
  start: number;
  end: number;
  secret: string;
  offset: number;
}

/** Finds what a text has in common with any of many strings, in one pass over it. */
export class RunFinder {
  readonly #places = new Map<number, { secret: string; offset: number }[]>();

  add(secret: string): void {
    eachWindow(secret, (hash, offset) => {
      (this.#places.get(hash) ?? this.#places.set(hash, []).get(hash)!).push({ secret, offset });
    });
  }

  /** Each run is as long as it can be. */
  find(text: string): Run[] {
    const runs: Run[] = [];
    eachWindow(text, (hash, start) => {
      for (const { secret, offset } of this.#places.get(hash) ?? []) {
        if (start > 0 && offset > 0 && text[start - 1] === secret[offset - 1]) continue;
        let length = 0;
        while (offset + length < secret.length && text[start + length] === secret[offset + length]) length++;
        if (length >= MIN_RUN) runs.push({ start, end: start + length, secret, offset });
      }
    });
    return runs;
  }
}

function eachWindow(text: string, visit: (hash: number, start: number) => void): void {
  for (let at = 0, hash = 0; at < text.length; at++) {
    hash = (hash << 4) ^ text.charCodeAt(at);
    if (at >= MIN_RUN - 1) visit(hash, at - MIN_RUN + 1);
  }
}
