import type { Result, Tokens, Usage } from './format.ts';
import type { Verdict } from './verdict.ts';

export const NO_USAGE: Usage = { requests: 0, inputTokens: 0, outputTokens: 0, cost: 0 };

/** The result of a task about which nothing more is known. */
export function bareResult(name: string, verdict: Verdict, reason: string): Result {
  return {
    name,
    verdict,
    reason,
    changedFiles: [],
    usage: NO_USAGE,
    tests: { before: null, after: null },
    failures: [],
    checks: [],
    denials: [],
    notes: [],
    timing: { total: 0, tests: 0, model: 0, tools: 0 },
  };
}

/** Tokens with no `requests` count as one request. One unknown price makes the sum unknown. */
export function addUsage(sum: Usage, more: Tokens & { requests?: number }): Usage {
  return {
    requests: sum.requests + (more.requests ?? 1),
    inputTokens: sum.inputTokens + more.inputTokens,
    outputTokens: sum.outputTokens + more.outputTokens,
    cost: sum.cost === null || more.cost === null ? null : sum.cost + more.cost,
  };
}
