import { type Model, ModelError } from '../../model/model.ts';
import { testCounts } from '../../report/figures.ts';
import { oneLine, visible } from '../../report/text.ts';
import type { Task } from '../../task/task.ts';
import type { Event, EventOf, Result } from '../../transcript/format.ts';
import { makeTempFolder } from '../../workspace/temp-folder.ts';
import { runTasks } from '../commands/run.ts';

const RED = 'A run with a key would try to repair this.';
const MAX_FAILURES = 5;
const MAX_LINES = 12;

const refuse = (): Promise<never> => Promise.reject(new ModelError('no-key', RED));
const NO_MODEL: Model = { id: 'none', pricing: 'free', contextTokens: refuse, complete: refuse };

/** Runs the tasks as they are, with no model and no `fix` command, and says what each command did. */
export async function tryTasks(tasks: Task[]): Promise<number> {
  const unfixed = tasks.map((task) => ({
    ...task,
    repeat: undefined,
    checks: task.checks.map(({ run }) => ({ run })),
  }));
  const out = makeTempFolder(tasks[0]!.root, process.env);
  const label = (name: string): string => (tasks.length > 1 ? `${name}: ` : '');
  const onEvent = (name: string, event: Event): void => {
    const isBaseline = event.type === 'tests' && event.phase === 'baseline';
    if (event.type !== 'command' && !isBaseline) return;
    const what = event.type === 'tests' ? `tests (${countsIn(event)})` : `${event.purpose}: ${event.command}`;
    const isRed = event.exitCode !== 0 || (event.type === 'tests' && event.counts?.failed);
    const tail = isRed ? event.output.trimEnd().split('\n').slice(-MAX_LINES) : [];
    console.log(visible([`  ${isRed ? 'FAIL' : 'ok  '}  ${label(name)}${what}`, ...tail].join('\n          ')));
  };

  console.log('\nTrying it in the sandbox, with no model:');
  const hooks = { onEvent, replay: { model: NO_MODEL, source: 'no model' } };
  const { summary, exitCode } = await runTasks(unfixed, { out: out.path }, hooks).finally(() => out.remove());
  console.log(visible(`\n${summary.tasks.map((result) => label(result.name) + findingOf(result)).join('\n')}`));
  const isOnlyRed = summary.tasks.every((result) => result.verdict !== 'error' || result.reason.includes(RED));
  return exitCode === 3 && isOnlyRed ? 1 : exitCode;
}

function findingOf({ reason, failures, diagnostics }: Result): string {
  if (!reason.includes(RED)) return reason;
  const names = [...failures, ...(diagnostics?.rows ?? [])].map(({ name }) => `\n  ${oneLine(name)}`);
  const more = names.length > MAX_FAILURES ? `\n  and more` : '';
  return `It is red. ${RED} If it passes for you, mend the task file first.${names.slice(0, MAX_FAILURES).join('')}${more}`;
}

function countsIn({ counts, noneFinished }: EventOf<'tests'>): string {
  if (noneFinished) return 'none finished';
  return counts ? testCounts(counts) : 'exit code only';
}
