import { MIN_RUN, type Run, RunFinder } from './runs.ts';
import { encodings, isEverydayValue, isOpaque, looksRandom, TOKEN_SHAPES } from './secrets.ts';

const PLACEHOLDER = /\[redacted-(\d+)\]/g;
/** A part of a secret is hidden from this length on. A shorter one must look random, or be what a cut has left. */
const LONG_RUN = 12;

export interface Span {
  start: number;
  end: number;
}

export function isRedacted(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Swaps secrets for numbered placeholders, so that a file that holds one can still be edited. */
export class Redactor {
  readonly #known = new Set<string>();
  /** The secrets whose fragments must be hidden too. */
  readonly #opaque = new Set<string>();
  readonly #runs = new RunFinder();
  readonly #seen: string[] = [];
  #pattern = this.#compile();

  learn(secrets: readonly string[]): void {
    for (const secret of secrets) {
      for (const spelling of [secret, ...encodings(secret)].filter((each) => !this.#known.has(each))) {
        this.#known.add(spelling);
        this.#runs.add(spelling);
        if (isOpaque(secret)) this.#opaque.add(spelling);
      }
    }
    this.#pattern = this.#compile();
  }

  readonly redact = (text: string): string => {
    let [redacted, done] = ['', 0];
    for (const { start, end } of this.#spans(text)) {
      const secret = text.slice(start, end);
      if (!this.#seen.includes(secret)) this.#seen.push(secret);
      redacted += `${text.slice(done, start)}[redacted-${this.#seen.indexOf(secret) + 1}]`;
      done = end;
    }
    return redacted + text.slice(done);
  };

  /** Only secrets that `original` holds come back, so a placeholder cannot carry one into another file. */
  readonly unredact = (text: string, original: string): string =>
    text.replace(PLACEHOLDER, (placeholder, number: string) => {
      const secret = this.#seen[Number(number) - 1];
      return secret !== undefined && original.includes(secret) ? secret : placeholder;
    });

  /** Leaves out a password such as `postgres`, and a few words of a longer one: code has its own reasons to say those. */
  secretsIn(text: string): Span[] {
    return this.#spans(text).filter(({ start, end }) => {
      const secret = text.slice(start, end);
      const isWordInUrl = /^:[a-z]*@$/i.test(secret);
      return (
        !isEverydayValue(secret) &&
        !isWordInUrl &&
        (this.#known.has(secret) || looksRandom(secret) || secret.length >= 20)
      );
    });
  }

  addsSecret(before: string, after: string): boolean {
    return this.secretsIn(after).some(({ start, end }) => !before.includes(after.slice(start, end)));
  }

  /** In order, and joined where they overlap. */
  #spans(text: string): Span[] {
    const matches = [...text.matchAll(this.#pattern)].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
    }));
    const runs = this.#runs.find(text).filter((run) => this.#givesAway(run, text));
    const spans: Span[] = [];
    for (const { start, end } of [...matches, ...runs].sort((a, b) => a.start - b.start)) {
      const last = spans.at(-1);
      if (last && start < last.end) last.end = Math.max(last.end, end);
      else spans.push({ start, end });
    }
    return spans;
  }

  #givesAway({ start, end, secret, offset }: Run, text: string): boolean {
    const [isHead, isTail] = [offset === 0, offset + end - start === secret.length];
    if (isHead && (isTail || /^(\.{3}|…)/.test(text.slice(end, end + 3)))) return true;
    if (isTail && /(\.{3}|…)$/.test(text.slice(Math.max(0, start - 3), start))) return true;
    const part = text.slice(start, end);
    const isLong = part.length >= LONG_RUN && !isEverydayValue(part.replace(/^\W|\W$/g, ''));
    return this.#opaque.has(secret) && (isLong || looksRandom(part));
  }

  /** For what the runs cannot find: short secrets, and tokens that nobody has named. */
  #compile(): RegExp {
    const longestFirst = [...this.#known].filter(({ length }) => length < MIN_RUN).sort((a, b) => b.length - a.length);
    const literals = longestFirst.map((secret) => RegExp.escape(secret));
    return new RegExp([...TOKEN_SHAPES.map((shape) => shape.source), ...literals].join('|'), 'g');
  }
}
