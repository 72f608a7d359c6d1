import type { ToolCall } from '../transcript/format.ts';

/** Watching a background process means asking the same thing again. */
const POLLS = new Set(['read_background_output', 'list_background_processes']);

/** Notices turns that only repeat earlier calls on the same files. */
export class Circles {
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
