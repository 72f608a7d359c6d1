import { atMost } from '../task/maps.ts';
import type { Finding } from '../transcript/format.ts';

const MAX_NAMED = 5;

/** Passes, with the words of `fine`, when there are no problems. */
export function finding(name: string, problems: readonly string[], fine: string): Finding {
  const detail = problems.length === 0 ? fine : atMost(MAX_NAMED, problems).join('; ');
  return { name, passed: problems.length === 0, detail };
}

export function problemsIn(findings: readonly Finding[]): string[] {
  return findings.filter(({ passed }) => !passed).map(({ detail }) => detail);
}
