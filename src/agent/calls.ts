import type { Gate } from '../permission/gate.ts';
import { clip } from '../sandbox/capture.ts';
import { messageOf } from '../task/errors.ts';
import type { Effect, PreparedCall, Tool, ToolOutput } from '../tools/tool.ts';
import type { Decision, ToolCall, ToolResult } from '../transcript/format.ts';
import type { Recorder } from '../transcript/transcript.ts';

const MAX_CHARS = { shell: 16_000, other: 50_000 };
const MAX_CALLS = 50;

/** The files that the model works on. */
export interface Workspace {
  /** The paths that differ from the user's tree, and a hash of how they do. */
  readonly changed: string[];
  readonly state: string;
  /** Told of each allowed call just before it runs. */
  before(effect: Effect): Promise<void>;
}

export interface CallContext {
  tools: readonly Tool[];
  gate: Gate;
  workspace: Workspace;
  recorder: Recorder;
  redact(text: string): string;
  signal: AbortSignal;
}

interface CallOutcome {
  result: ToolResult;
  /** Absent for a call that never got as far as the gate. */
  decision?: Decision;
  stop?: ToolOutput['stop'];
}

/** The one path from a model's calls to their effects: all are judged together, then run in order. */
export async function runCalls(calls: readonly ToolCall[], context: CallContext): Promise<CallOutcome[]> {
  const { gate, workspace, recorder, signal } = context;
  const prepared = await Promise.all(calls.map((call, index) => prepare(call, index, context.tools).catch(failure)));
  const ready = prepared.filter((each) => 'effect' in each);
  const effects = ready.map((each) => ({ ...each.effect, shown: calls[prepared.indexOf(each)]?.args }));
  const decisions = await gate.decide(effects, workspace);

  const outcomes: CallOutcome[] = [];
  for (const [index, { id, name, args }] of calls.entries()) {
    signal.throwIfAborted();
    const step = prepared[index] as PreparedCall | ToolOutput;
    const decision = 'effect' in step ? decisions[ready.indexOf(step)] : undefined;
    if (decision) recorder.record({ type: 'permission', call: id, ...decision });

    const started = performance.now();
    const perform = async (call: PreparedCall): Promise<ToolOutput> => {
      if (decision?.decision !== 'allow') return { text: `Denied: ${decision?.reason}`, isError: true };
      await workspace.before(call.effect);
      return call.run(id);
    };
    const output = 'effect' in step ? await perform(step).catch(failure) : step;
    const maxChars = name === 'run_shell_command' ? MAX_CHARS.shell : MAX_CHARS.other;
    const result = { id, name, output: clip(context.redact(output.text), maxChars), isError: output.isError ?? false };
    recorder.record({ type: 'tool', ...result, args, ms: Math.round(performance.now() - started) });
    outcomes.push({ result, decision, stop: output.stop });
  }
  return outcomes;
}

async function prepare(call: ToolCall, index: number, tools: readonly Tool[]): Promise<PreparedCall> {
  const { name, args, malformed } = call;
  if (index >= MAX_CALLS) throw new Error(`Make at most ${MAX_CALLS} calls in one turn.`);
  if (malformed) throw new Error(`The arguments could not be read: ${malformed}`);
  const tool = tools.find((each) => each.name === name);
  if (!tool) throw new Error(`There is no tool named ${name}. Use one that you were offered.`);
  return tool.prepare(args);
}

function failure(error: unknown): ToolOutput {
  return { text: messageOf(error), isError: true };
}
