import { mapTexts } from '../model/history.ts';
import { type Model, ModelError, type ModelRequest, type Reply } from '../model/model.ts';
import { messageOf } from '../task/errors.ts';
import type { Message } from '../transcript/format.ts';
import type { Recorder, Transcript } from '../transcript/transcript.ts';
import { HOW_TO_GIVE_A_PRICE, type TaskBudget } from './budget.ts';

/** The one way to a model: every request of a task is redacted, recorded and held to the limits here. */
export class Meter {
  readonly #redacted = new WeakMap<Message, Message>();
  #requests = 0;

  constructor(
    private readonly budget: TaskBudget,
    private readonly transcript: Transcript,
  ) {}

  /** Use one for each conversation, so that the record of a request need only hold what is new in it. */
  wrap(model: Model, recorder: Recorder = this.transcript): Model {
    let last: { id: number; request: ModelRequest } | undefined;
    const complete = async (unredacted: ModelRequest): Promise<Reply> => {
      this.budget.check(model.id, unredacted.purpose);
      const request = { ...unredacted, messages: unredacted.messages.map((message) => this.#redact(message)) };
      const { purpose, system, tools, messages } = request;
      const id = ++this.#requests;
      const kept = last?.request.system === system ? sharedStart(last.request.messages, messages) : 0;
      const start = last && kept > 0 ? { continues: { request: last.id, kept } } : { system, tools: tools?.slice() };
      recorder.record({ type: 'request', id, purpose, model: model.id, ...start, messages: messages.slice(kept) });
      last = { id, request };
      const reply = await this.#send(model, { ...request, price: this.budget.priceOf(model.id) }, id, recorder);
      if (reply.usage.cost === null) {
        // Whether a service reports its cost shows only in its first reply.
        this.budget.checkPrice(model.id);
        this.#note(`${model.id} has no known price, so only the token limit bounds it. ${HOW_TO_GIVE_A_PRICE}`);
      }
      return reply;
    };
    return { ...model, complete };
  }

  async #send(model: Model, request: ModelRequest, id: number, recorder: Recorder): Promise<Reply> {
    const started = performance.now();
    const about = { request: id, purpose: request.purpose };
    const elapsed = (): number => Math.round(performance.now() - started);
    let obstacle: string | undefined;
    const onRetry = (reason: string, waitMs: number): void => {
      obstacle = reason;
      recorder.record({ type: 'retry', request: id, reason, waitMs });
    };
    try {
      const reply = await model.complete({ ...request, onRetry });
      this.budget.spend(model.id, reply.usage);
      recorder.record({ type: 'reply', ...about, message: reply.message, usage: reply.usage, ms: elapsed() });
      return reply;
    } catch (error) {
      const kind = error instanceof ModelError ? error.kind : 'interrupted';
      if (kind === 'quota') this.budget.run.stop("The model's quota is spent");
      const usage = error instanceof ModelError ? error.usage : undefined;
      if (usage) this.budget.spend(model.id, usage);
      recorder.record({ type: 'no-reply', ...about, kind, usage, reason: messageOf(error), ms: elapsed() });
      if (kind === 'interrupted' && obstacle) this.#note(`${model.id} was waited for in vain. ${obstacle}.`);
      throw error;
    }
  }

  #note(text: string): void {
    if (!this.transcript.totals.notes.includes(text)) this.transcript.record({ type: 'note', text });
  }

  /** The model's own turns go back untouched, since their signatures cover them. */
  #redact(message: Message): Message {
    if (message.role === 'model') return message;
    const redacted = this.#redacted.get(message) ?? mapTexts(message, this.transcript.redactor.redact);
    this.#redacted.set(message, redacted);
    return redacted;
  }
}

function sharedStart(earlier: readonly Message[], later: readonly Message[]): number {
  const firstDifference = earlier.findIndex((message, index) => message !== later[index]);
  return firstDifference < 0 ? earlier.length : firstDifference;
}
