// What a run that `decide` asks for is called, and how long it may take.
import { commandsOf, type Task } from '../task/task.ts';
import type { Phase, Run, RunNeed } from './evidence.ts';

const PHASES: Partial<Record<Phase, string>> = {
  confirm: 'Confirming the failure on a clean copy',
  retest: 'Retesting',
  verify: 'Verifying the patch on a clean copy',
  control: 'Running the same tests without the patch',
  hunt: 'Looking for flaky tests',
  narrow: 'Narrowing a flaky test down',
};

/** A varied run that takes this much longer than the first has hung. */
const HANG = { factor: 10, atLeast: 60_000 };

export function titleOf({ phase, only, round }: RunNeed, task: Task): string {
  if (phase === 'baseline')
    return `Running ${commandsOf(task).join(', ')}${only ? ', first what was reported to fail' : ''}`;
  return round ? 'Running the tests with and without the patch, by turns' : (PHASES[phase] ?? '');
}

/** A suite that hangs must leave time for its repair. */
export function timeoutOf(
  { conditions, round }: RunNeed,
  isPatched: boolean,
  unpatched: readonly Run[],
  task: Task,
): number {
  const { command, time } = task.limits;
  const baseline = unpatched.findLast(({ phase }) => phase === 'baseline');
  if ((conditions || round) && baseline && !baseline.timedOut)
    return Math.min(command, Math.max(HANG.atLeast, HANG.factor * baseline.ms));
  const hangs = !isPatched && unpatched.some(({ timedOut }) => timedOut);
  return hangs ? Math.min(command, Math.max(1, time - command) / 3) : command;
}
