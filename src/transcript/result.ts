import type { Event, Result, Tokens, Usage } from './format.ts';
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

/** Tokens with no `requests` count as one request. */
export function addUsage(sum: Usage, more: Tokens & { requests?: number }): Usage {
  return { requests: sum.requests + (more.requests ?? 1), ...addTokens(sum, more) };
}

/** One unknown price makes the sum unknown. */
export function addTokens(sum: Tokens, more: Tokens): Tokens {
  return {
    inputTokens: sum.inputTokens + more.inputTokens,
    outputTokens: sum.outputTokens + more.outputTokens,
    cost: sum.cost === null || more.cost === null ? null : sum.cost + more.cost,
  };
}

/** Adds an event to the running totals of its task. */
export function tally(result: Result, event: Event): void {
  if ((event.type === 'reply' || event.type === 'no-reply') && event.usage)
    result.usage = addUsage(result.usage, event.usage);
  if (event.type === 'note') result.notes.push(event.text);
  if (event.type === 'permission' && event.decision === 'deny') {
    const { type: _type, time: _time, call: _call, parent: _parent, ...denial } = event;
    result.denials.push(denial);
  }
  // A sub-agent's time is part of its call's, and reruns happen while the model is waited for.
  if (event.parent !== undefined || (event.type === 'tests' && event.phase === 'rerun')) return;
  if (event.type === 'reply' || event.type === 'no-reply') result.timing.model += event.ms;
  if (event.type === 'tests') result.timing.tests += event.waitedMs ?? event.ms;
  if (event.type === 'tool' || event.type === 'command') result.timing.tools += event.ms;
}

export const FAILING_TESTS = 'Failing tests';

/** Whether a person is needed to read a patch that its runs speak for: the review or the proof did not settle it. */
export function awaitsReading({
  verdict,
  checks,
  flakes = [],
}: Pick<Result, 'verdict' | 'checks' | 'flakes'>): boolean {
  const isUnreviewed = checks.some(
    ({ passed, detail }) => !passed && /Review \((unsure|malformed|unavailable)\)/.test(detail),
  );
  return verdict === 'needs-human' && (isUnreviewed || flakes.some(({ proof }) => proof?.outcome === 'unproven'));
}

const NEVER_REPORTED = 'Never reported: ';

/** Stands in for a task that was expected and left nothing, so that it is reported as an error. */
export function missingResult(name: string, why: string): Result {
  return bareResult(name, 'error', NEVER_REPORTED + why);
}

export function isMissing(result: Result): boolean {
  return result.verdict === 'error' && result.reason.startsWith(NEVER_REPORTED);
}
