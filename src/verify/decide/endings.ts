// The verdict of a task for which no patch speaks.
import { rulesThatAllow } from '../../transcript/denials.ts';
import type { Conclusion, Ending, Interruption } from '../evidence.ts';
import { finding } from '../findings.ts';

export function verdictOfEnding(ending: Exclude<Ending, { kind: 'given' }>): Conclusion {
  switch (ending.kind) {
    case 'handed-over': {
      const { reason, question } = ending;
      const who = question ? 'The model asked, and nobody was there' : 'The model gave up, saying';
      return { verdict: 'needs-human', reason: `${who}: ${reason}`, question };
    }
    case 'failed':
      return { verdict: 'error', reason: ending.reason, cutShort: true };
    case 'remembered': {
      const { verdict, reason, question, checks } = ending.result;
      return { verdict, reason, question, findings: checks, history: 'carried-over' };
    }
    case 'stopped': {
      const { denials, cutShort } = ending;
      const stillRed = `${ending.reason.replace(/\.$/, '')}, and it is still red.`;
      const denial = denials.findLast((each) => each.allowWith) ?? denials.at(-1);
      if (!denial) return { verdict: 'not-fixed', reason: stillRed, cutShort };
      const call = `${denial.tool} \`${denial.subject.slice(0, 200)}\``;
      const rules = rulesThatAllow(denials).join('\n');
      const cure = rules && ` To allow ${denials.length > 1 ? 'it and the other denied calls' : 'it'}: ${rules}`;
      return {
        verdict: 'blocked',
        reason: `${stillRed} ${call} was denied: ${denial.reason.replace(/\.?$/, '.')}${cure}`,
        cutShort: cutShort || denials.some((each) => each.classifier === 'unavailable'),
      };
    }
  }
}

export function verdictOfInterruption({ kind, reason }: Interruption): Conclusion {
  if (kind === 'unusable')
    return {
      verdict: 'rejected',
      reason: `The patch does not apply: ${reason}`,
      findings: [finding('Applies', [reason], '')],
    };
  return { verdict: kind === 'cancelled' || kind === 'skipped' ? kind : 'error', reason, cutShort: true };
}
