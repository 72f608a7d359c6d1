import type { Tokens } from '../transcript/format.ts';
import type { ModelErrorKind, ModelRequest, Reply } from './model.ts';

/** The same request tends to get the same reply, so the next attempt says what went wrong. */
const FLAWS = {
  empty: {
    reason: 'The reply was empty',
    advice: 'Your last reply was empty. Call a tool, or say why you cannot go on.',
  },
  'cut-off': {
    reason: 'The reply was cut off at the output limit',
    advice: 'Your last reply was too long, and was discarded. Be brief, and make one small tool call.',
  },
  malformed: {
    reason: 'The reply held a tool call that could not be read',
    advice: 'Your last tool call could not be read. Call a declared tool, with valid JSON as its arguments.',
  },
};

/** One model at one service. It makes single attempts; `retry.ts` decides about more. */
export interface Provider {
  /** How long a reply may take before the attempt counts as stalled. */
  readonly stallMs: number;
  contextTokens: () => Promise<number>;
  /** Rejects with a `Fault`. */
  attempt: (request: ModelRequest & { signal: AbortSignal }) => Promise<Reply>;
}

/**
 * What another attempt may cure. `rate-limit` and `overload` hold for every task; `outage` is any other 5xx, a dropped
 * connection or a stall; `unreachable`: nothing listens there; `unusable`: the model answered, but to no use.
 */
export type Transient = 'rate-limit' | 'overload' | 'outage' | 'unreachable' | 'unusable';

/** `unpaid` is a spent quota that holds for all of the service's models. */
type Final = Exclude<ModelErrorKind, 'unavailable'> | 'unpaid';

interface FaultDetails {
  /** How long the service asked us to wait. */
  waitMs?: number;
  /** What the attempt was billed for. */
  usage?: Tokens;
  /** What to tell the model on the next attempt. */
  advice?: string;
}

/** Why one attempt failed. */
export class Fault extends Error {
  /** Of the HTTP reply. */
  status?: number;

  constructor(
    readonly kind: Transient | Final,
    message: string,
    readonly details: FaultDetails = {},
  ) {
    super(message);
  }
}

export function unusable(flaw: keyof typeof FLAWS, usage?: Tokens, detail?: string): Fault {
  const { reason, advice } = FLAWS[flaw];
  return new Fault('unusable', detail ? `${reason} (${detail})` : reason, { usage, advice });
}

/** What is wrong with a reply that its service took for whole. */
export function flawOf({ message: { text, calls }, usage }: Reply, { schema }: ModelRequest): Fault | undefined {
  if (calls.some(({ name }) => !name)) return unusable('malformed', usage);
  // Whoever gave a schema checks the text against it.
  return calls.length === 0 && !text.trim() && !schema ? unusable('empty', usage) : undefined;
}
