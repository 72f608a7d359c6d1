import type { Rule } from '../task/rule.ts';
import type { Decision } from '../transcript/format.ts';

/** What is known so far about a call: from the rules, and then from the classifier or a person. */
export interface Ruling {
  decision: 'allow' | 'deny' | 'ask';
  /** For `ask`, who is asked: `classifier` or `person`. */
  stage: Decision['stage'];
  reason: string;
  classifier?: Decision['classifier'];
  /** The allow rules that would together allow it, where some would. */
  rules?: string[];
  /** The protected paths that it would change. */
  locked?: string[];
  /** For a shell command, each command in it. */
  parts?: PartRuling[];
}

export interface PartRuling extends Ruling {
  command: string;
}

export function allowedBy({ text }: Rule): Ruling {
  return { decision: 'allow', stage: 'allow-rule', reason: `The allow rule "${text}" covers it.` };
}

export function forbiddenBy({ text }: Rule): Ruling {
  return { decision: 'deny', stage: 'deny-rule', reason: `The deny rule "${text}" forbids it.` };
}
