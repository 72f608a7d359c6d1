import { mapTexts } from '../model/history.ts';
import { type Model, ModelError } from '../model/model.ts';
import { clip } from '../sandbox/capture.ts';
import type { Message, ModelMessage, ToolDeclaration, ToolResult } from '../transcript/format.ts';

const BLANK = '[Old output removed to save space.]';
/** Past this, a long history costs more than it helps, whatever fits. */
const MAX_TOKENS = 120_000;
const MIN_CHARS = 1500;

/** The history of one model's turns, kept within its context. */
export class Conversation {
  #messages: Message[];
  #tokens = 0;

  constructor(
    private readonly model: Model,
    private readonly system: string,
    private readonly tools: readonly ToolDeclaration[],
    opening: string,
  ) {
    this.#messages = [{ role: 'user', text: opening }];
  }

  async ask(signal: AbortSignal): Promise<ModelMessage> {
    // Trimming in one batch, and seldom, keeps the prefix cacheable in between.
    if (this.#tokens > Math.min(MAX_TOKENS, 0.7 * (await this.model.contextTokens()))) this.#blankOldResults();
    for (;;) {
      try {
        const { model, system, tools } = this;
        const request = { purpose: 'agent', system, tools, messages: this.#messages, signal } as const;
        const { message, usage, advice } = await model.complete(request);
        this.#tokens = usage.inputTokens + usage.outputTokens;
        if (advice) this.#messages.push({ role: 'user', text: advice });
        this.#messages.push(message);
        return message;
      } catch (error) {
        const overflowed = error instanceof ModelError && error.kind === 'overflow';
        if (!overflowed || !(this.#blankOldResults() || this.#halveLongTexts())) throw error;
      }
    }
  }

  /** The runner's remark joins the last result, since a provider takes nothing else in that turn. */
  answer(results: readonly ToolResult[], remark: string): void {
    const last = results.at(-1);
    if (!last) return void this.#messages.push({ role: 'user', text: remark });
    const output = remark ? `${last.output}\n\n${remark}` : last.output;
    this.#messages.push({ role: 'tool', results: [...results.slice(0, -1), { ...last, output }] });
  }

  #blankOldResults(): boolean {
    const newest = this.#messages.findLast((message) => message.role === 'tool');
    return this.#shorten((text, message) =>
      message.role === 'tool' && message !== newest && text.length > 300 ? BLANK : text,
    );
  }

  #halveLongTexts(): boolean {
    return this.#shorten((text) => (text.length > MIN_CHARS ? clip(text, Math.floor(text.length / 2)) : text));
  }

  /** Every call, result and signature keeps its place. Says whether anything got shorter. */
  #shorten(shorter: (text: string, message: Message) => string): boolean {
    const before = this.#messages;
    this.#messages = before.map((message) => {
      if (message.role === 'model') return message;
      const copy = mapTexts(message, (text) => shorter(text, message));
      return JSON.stringify(copy).length < JSON.stringify(message).length ? copy : message;
    });
    return this.#messages.some((message, index) => message !== before[index]);
  }
}
