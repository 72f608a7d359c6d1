import type { Result } from './format.ts';
import { bareResult } from './result.ts';

const NEVER_REPORTED = 'Never reported: ';

/** Stands in for a task that was expected and left nothing, so that its silence is an error. */
export function missingResult(name: string, why: string): Result {
  return bareResult(name, 'error', NEVER_REPORTED + why);
}

export function isMissing(result: Result): boolean {
  return result.verdict === 'error' && result.reason.startsWith(NEVER_REPORTED);
}
