import type { ModelMessage, ToolCall } from '../transcript/format.ts';
import { type CallContext, runCalls } from './calls.ts';
import type { Conversation } from './conversation.ts';

/** Watching a background process means asking the same thing again. */
const POLLS = new Set(['read_background_output', 'list_background_processes']);
const MAX_DENIALS = 3;
const CIRCLE_WARNING = 'You are repeating yourself, and nothing has changed. Do something else, or call give_up.';

export type Progress = { done: true } | { done: false; remark: string };

interface LoopContext extends CallContext {
  conversation: Conversation;
  turns: number;
  /** Looks at what a turn did: either the work is done, or there may be something to tell the model. */
  afterTurn(message: ModelMessage): Promise<Progress>;
}

export type LoopEnd =
  | { kind: 'done'; text: string }
  | { kind: 'stopped'; reason: string }
  | { kind: 'handed-over'; reason: string; question?: string };

/** Asks the model, and runs its calls, until the work is done or there is no point in going on. */
export async function runLoop(context: LoopContext): Promise<LoopEnd> {
  const { conversation, workspace, signal } = context;
  const circles = new Circles();
  let denials = 0;
  let silences = 0;

  for (let turn = 0; turn < context.turns; turn++) {
    const message = await conversation.ask(signal);
    const circling = circles.observe(message.calls, workspace.state);
    const outcomes = await runCalls(message.calls, context);
    const progress = await context.afterTurn(message);
    if (progress.done) return { kind: 'done', text: message.text };

    const stop = outcomes.find((outcome) => outcome.stop)?.stop;
    if (stop) return { kind: 'handed-over', ...stop };
    for (const { decision } of outcomes) if (decision) denials = decision.decision === 'deny' ? denials + 1 : 0;
    if (denials >= MAX_DENIALS) return { kind: 'stopped', reason: `${MAX_DENIALS} calls in a row were denied` };
    if (circling === 'stop') return { kind: 'stopped', reason: 'The model went in circles' };
    silences = message.calls.length === 0 ? silences + 1 : 0;
    if (silences > 1) return { kind: 'stopped', reason: 'The model stopped' };

    const remarks = [progress.remark, circling === 'warn' ? CIRCLE_WARNING : ''];
    conversation.answer(
      outcomes.map((outcome) => outcome.result),
      remarks.join('\n').trim(),
    );
  }
  return { kind: 'stopped', reason: `The limit of ${context.turns} turns was reached` };
}

/** Notices turns that only repeat earlier calls on the same files. */
class Circles {
  readonly #seen = new Set<string>();
  #repeats = 0;

  /** `state` identifies the files, so that a retest after an edit is no repeat. */
  observe(calls: readonly ToolCall[], state: string): 'fine' | 'warn' | 'stop' {
    const keys = calls
      .filter((call) => !POLLS.has(call.name))
      .map(({ name, args: { description: _description, instruction: _instruction, ...args } }) =>
        JSON.stringify([name, args, state]),
      );
    this.#repeats = keys.length > 0 && keys.every((key) => this.#seen.has(key)) ? this.#repeats + 1 : 0;
    for (const key of keys) this.#seen.add(key);
    if (this.#repeats < 2) return 'fine';
    return this.#repeats === 2 ? 'warn' : 'stop';
  }
}
