import { Fault } from './provider.ts';

/** Says whether to use a feature in this request. */
export type Uses<Name> = (feature: Name) => boolean;

/** What servers of one protocol differ in. Each feature is used until the server refuses it, which costs nothing. */
export class Features<Name extends string> {
  readonly #refused = new Set<Name>();

  /** For each feature, how its refusal is known. The first that fits is blamed. */
  constructor(private readonly refusals: Record<Name, (fault: Fault) => boolean>) {}

  /** Sends again at once, without the feature, for as long as one that was used is refused. */
  async negotiate<Result>(send: (uses: Uses<Name>) => Promise<Result>): Promise<Result> {
    const used = new Set<Name>();
    try {
      return await send((feature) => !this.#refused.has(feature) && used.add(feature).has(feature));
    } catch (error) {
      const names = Object.keys(this.refusals) as Name[];
      const blamed = error instanceof Fault && names.find((name) => used.has(name) && this.refusals[name](error));
      if (!blamed) throw error;
      this.#refused.add(blamed);
      return this.negotiate(send);
    }
  }
}

export function says(words: RegExp): (fault: Fault) => boolean {
  return ({ message }) => words.test(message);
}

/** Servers refuse a schema in too many ways to list, and the system text asks for the same form. */
export function mayRefuseSchema({ kind, message, status }: Fault): boolean {
  return (kind === 'refused' && status !== undefined) || /response_format|json_schema/.test(message);
}
