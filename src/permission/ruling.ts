import type { Decision } from '../transcript/format.ts';

/** What the rules say about a call, before any model or person is asked. */
export interface Ruling {
  decision: 'allow' | 'deny' | 'ask';
  /** For `ask`, who is asked: `classifier` or `person`. */
  stage: Decision['stage'];
  reason: string;
  /** The allow rules that would together allow it, where some would. */
  rules?: string[];
  /** For a shell command, each command in it. */
  parts?: PartRuling[];
}

export interface PartRuling extends Ruling {
  command: string;
}
