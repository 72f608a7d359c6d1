import { isEverydayValue, TOKEN_SHAPES } from './secrets.ts';

const PLACEHOLDER = /\[redacted-(\d+)\]/g;

/** Swaps secrets for numbered placeholders, so that a file that holds one can still be edited. */
export class Redactor {
  readonly #known = new Set<string>();
  readonly #seen: string[] = [];
  #pattern = this.#compile();

  learn(secrets: readonly string[]): void {
    for (const secret of secrets) this.#known.add(secret);
    this.#pattern = this.#compile();
  }

  readonly redact = (text: string): string =>
    text.replace(this.#pattern, (secret) => {
      if (!this.#seen.includes(secret)) this.#seen.push(secret);
      return `[redacted-${this.#seen.indexOf(secret) + 1}]`;
    });

  /** Only secrets that `original` holds come back, so a placeholder cannot carry one into another file. */
  readonly unredact = (text: string, original: string): string =>
    text.replace(PLACEHOLDER, (placeholder, number: string) => {
      const secret = this.#seen[Number(number) - 1];
      return secret !== undefined && original.includes(secret) ? secret : placeholder;
    });

  /** A password such as `postgres` does not count: code has its own reasons to say that. */
  addsSecret(before: string, after: string): boolean {
    return (after.match(this.#pattern) ?? []).some((secret) => !isEverydayValue(secret) && !before.includes(secret));
  }

  #compile(): RegExp {
    const longestFirst = [...this.#known].sort((a, b) => b.length - a.length);
    const literals = longestFirst.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return new RegExp([...literals, ...TOKEN_SHAPES.map((shape) => shape.source)].join('|'), 'g');
  }
}
