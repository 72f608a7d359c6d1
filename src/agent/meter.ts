import { type Model, ModelError, type ModelRequest, type Reply } from '../model/model.ts';
import { messageOf } from '../task/errors.ts';
import type { Limits } from '../task/task.ts';
import type { Message } from '../transcript/format.ts';
import type { Recorder, Transcript } from '../transcript/transcript.ts';
import { limitReached, OverBudget, type RunBudget } from './budget.ts';

/** The one way to a model: every request of a task is redacted, recorded and held to the limits here. */
export class Meter {
  readonly #redacted = new WeakMap<Message, Message>();
  #requests = 0;

  constructor(
    private readonly limits: Limits,
    private readonly runBudget: RunBudget,
    private readonly transcript: Transcript,
  ) {}

  /** Use one for each conversation, so that the record of a request need only hold what is new in it. */
  wrap(model: Model, recorder: Recorder = this.transcript): Model {
    let last: { id: number; request: ModelRequest } | undefined;
    const complete = async (unredacted: ModelRequest): Promise<Reply> => {
      const limit = this.runBudget.exhausted ?? limitReached(this.limits, this.transcript.totals.usage);
      if (limit) throw new OverBudget(limit, limit === this.runBudget.exhausted);
      const request = { ...unredacted, messages: unredacted.messages.map((message) => this.#redact(message)) };
      const { purpose, system, tools, messages } = request;
      const id = ++this.#requests;
      const kept = last?.request.system === system ? sharedStart(last.request.messages, messages) : 0;
      const start = last && kept > 0 ? { continues: { request: last.id, kept } } : { system, tools: tools?.slice() };
      recorder.record({ type: 'request', id, purpose, model: model.id, ...start, messages: messages.slice(kept) });
      last = { id, request };
      return this.#send(model, request, id, recorder);
    };
    return { id: model.id, contextTokens: () => model.contextTokens(), complete };
  }

  async #send(model: Model, request: ModelRequest, id: number, recorder: Recorder): Promise<Reply> {
    const started = performance.now();
    const about = (): { request: number; purpose: ModelRequest['purpose']; ms: number } => ({
      request: id,
      purpose: request.purpose,
      ms: Math.round(performance.now() - started),
    });
    const onRetry = (reason: string, waitMs: number): void =>
      recorder.record({ type: 'retry', request: id, reason, waitMs });
    try {
      const reply = await model.complete({ ...request, onRetry });
      this.runBudget.spend(reply.usage.cost);
      recorder.record({ type: 'reply', ...about(), ...reply });
      return reply;
    } catch (error) {
      const kind = error instanceof ModelError ? error.kind : 'interrupted';
      if (kind === 'quota') this.runBudget.stop("The model's quota is spent");
      const usage = error instanceof ModelError ? error.usage : undefined;
      this.runBudget.spend(usage?.cost ?? 0);
      recorder.record({ type: 'no-reply', ...about(), kind, usage, reason: messageOf(error) });
      throw error;
    }
  }

  /** The model's own turns go back untouched, since their signatures cover them. */
  #redact(message: Message): Message {
    if (message.role === 'model') return message;
    const { redact } = this.transcript.redactor;
    const redacted =
      this.#redacted.get(message) ??
      (message.role === 'user'
        ? { ...message, text: redact(message.text) }
        : { ...message, results: message.results.map((result) => ({ ...result, output: redact(result.output) })) });
    this.#redacted.set(message, redacted);
    return redacted;
  }
}

function sharedStart(earlier: readonly Message[], later: readonly Message[]): number {
  const firstDifference = earlier.findIndex((message, index) => message !== later[index]);
  return firstDifference < 0 ? earlier.length : firstDifference;
}
