import type { Key } from 'node:readline';
import pLimit from 'p-limit';
import type { PendingCall, Person } from '../permission/person.ts';
import { oneLine } from '../report/text.ts';
import { UsageError } from '../task/errors.ts';
import { PERMISSION_MODES } from '../task/schema.ts';
import type { PermissionMode } from '../task/task.ts';
import { nextKey, nextLine, withKeyboard } from './ask-keys.ts';
import { describeApprovals, describeCalls, KEYS, modeLine, quoted } from './ask-text.ts';

const CHOICES = { once: 'allowed once', always: 'allowed for this run', deny: 'denied' };
type Choice = keyof typeof CHOICES;

interface TerminalPerson extends Person {
  /** Runs `print` now, or after the open prompt, which other output would scroll away. */
  whenIdle: (print: () => void) => void;
  /** Prints the rules that would have spared the questions. */
  close: () => void;
}

const write = (text: string): void => void process.stderr.write(text);
const keyOf = ({ tool, subject, args }: PendingCall): string => JSON.stringify([tool, subject, args.directory]);

/** The person at this terminal, for `--ask`. Nothing that they allow outlasts the run. */
export function createPerson(): TerminalPerson {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new UsageError(
      '--ask needs a terminal on standard input and standard error. Leave it out to run unattended.',
    );
  }
  const inTurn = pLimit(1);
  const standing = new Set<string>();
  const approved = new Map<string, PendingCall[]>();
  let held: (() => void)[] | undefined;

  async function prompt<Answer>(ask: () => Promise<Answer>, signal?: AbortSignal): Promise<Answer> {
    signal?.throwIfAborted();
    const waiting: (() => void)[] = (held = []);
    try {
      return await withKeyboard(ask);
    } finally {
      write('\n');
      held = undefined;
      for (const print of waiting) print();
    }
  }

  return {
    approve: ({ task, mode, calls, signal }) =>
      inTurn(async () => {
        const open = calls.filter((call) => !standing.has(keyOf(call)));
        const answer =
          open.length > 0 ? await prompt(() => choose(describeCalls(task, open), mode, signal), signal) : undefined;
        if (answer?.choice === 'always') for (const call of open) standing.add(keyOf(call));
        const allowed = calls.map((call) => answer?.choice === 'once' || standing.has(keyOf(call)));
        approved.set(task, [...(approved.get(task) ?? []), ...calls.filter((_, index) => allowed[index])]);
        return { allowed, mode: answer?.mode ?? mode };
      }),

    answer: (task, question, signal) =>
      inTurn(() =>
        prompt(() => {
          write(`\n${oneLine(task)} asks:\n${quoted(question)}\n`);
          return nextLine(signal);
        }, signal),
      ),

    whenIdle: (print) => void (held ? held.push(print) : print()),

    close() {
      for (const [task, calls] of approved) if (calls.length > 0) write(describeApprovals(task, calls));
    },
  };
}

async function choose(
  question: string,
  first: PermissionMode,
  signal?: AbortSignal,
): Promise<{ choice: Choice; mode: PermissionMode }> {
  let mode = first;
  const read = ({ name, shift, ctrl, meta }: Key): Choice | undefined => {
    if (name === 'tab' && shift) {
      mode = PERMISSION_MODES[(PERMISSION_MODES.indexOf(mode) + 1) % PERMISSION_MODES.length] ?? mode;
      write(modeLine(mode));
    }
    if (name === 'escape' || (ctrl && name === 'd')) return 'deny';
    if (ctrl || meta) return undefined;
    return name === 'return' || name === 'enter' ? 'once' : name === 'a' ? 'always' : undefined;
  };
  write(question + KEYS + modeLine(mode));
  const choice = await nextKey(read, signal);
  write(`(${CHOICES[choice]})`);
  return { choice, mode };
}
