// Under `--base`, a failure that the merge base has too is not the branch's to repair.
import { failing, faultsOf, isDiagnostic, isUnread, type TestCase } from '../../suite/suite-run.ts';
import type { Evidence, Run } from '../evidence.ts';
import { COMMAND } from './scores.ts';
import type { Triage } from './triage-result.ts';

/** One failure could be a flake. */
const RUNS_AT_BASE = 2;

/** Takes the inherited failures out of the targets. */
export function withoutInherited(found: Triage, { base, rules }: Evidence): Triage {
  const { scores, runs, targets, before } = found;
  if (!base?.runs || found.pending || found.settled) return found;
  const failsAtBase = (run: Run, test: TestCase): boolean =>
    scores.statusIn(run, test) === 'failed' && (isPrecise(test) || hasSameCause(run, test));
  // An exit code does not say why.
  const inherited = targets.filter((test) => test !== COMMAND && base.runs!.every((run) => failsAtBase(run, test)));
  if (inherited.length === 0) return found;
  if (base.runs.length < (inherited.every(isDiagnostic) ? 1 : RUNS_AT_BASE))
    return { ...found, pending: { need: 'run', phase: 'base', ...scores.select(inherited, runs) } };

  const own = targets.filter((test) => !inherited.includes(test));
  // A patch that was given is judged on whatever it mends.
  if (own.length === 0 && rules.isPatchGiven) return { ...found, inherited };
  const reason = `Every failure is there at the merge base with ${base.ref} too, so this branch did not cause it.`;
  const settled = own.length === 0 ? ({ verdict: 'not-fixed', reason } as const) : undefined;
  return { ...found, targets: own, inherited, settled, shown: hiding(before, inherited) };
}

/** The run as the model is to see it. */
export function hiding(run: Run, inherited: readonly TestCase[]): Run {
  const ids = new Set(inherited.map(({ id }) => id));
  const isOwn = ({ id }: TestCase): boolean => !ids.has(id);
  if (ids.size === 0) return run;
  const checks = run.checks?.map((check) => ({ ...check, diagnostics: check.diagnostics.filter(isOwn) }));
  const tests = run.tests?.filter(isOwn);
  const isOnlyInherited = failing(run).length > 0 && !tests?.some(({ status }) => status === 'failed');
  const exitCode = isOnlyInherited ? 0 : run.exitCode;
  return { ...run, tests, checks, diagnostics: run.diagnostics?.filter(isOwn), exitCode };
}

/** Whether it stands for one test or one diagnostic, and not for a whole file or check. */
function isPrecise(test: TestCase): boolean {
  return isDiagnostic(test) ? !isUnread(test) : test.kind !== 'made-up';
}

function hasSameCause(run: Run, test: TestCase): boolean {
  const gist = (message = ''): string => message.replace(/\d+/g, '');
  return faultsOf(run).some(({ id, message }) => id === test.id && gist(message) === gist(test.message));
}
