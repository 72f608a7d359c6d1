import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a refusal to come back before the next waiting request leaves. */
const SPACING_MS = 250;

/** The pause that all requests to one model observe, so that a rate limit starts no stampede. */
export class BackOff {
  #until = 0;
  #queued = 0;

  get remainingMs(): number {
    return Math.max(0, Math.ceil(this.#until - performance.now()));
  }

  pause(ms: number): void {
    if (this.remainingMs === 0) this.#queued = 0;
    this.#until = Math.max(this.#until, performance.now() + ms);
  }

  /** Waiting requests leave one at a time. Gives false, without waiting on, once more than `maxMs` remain. */
  async wait(maxMs: number, signal?: AbortSignal): Promise<boolean> {
    while (this.remainingMs > 0) {
      if (this.remainingMs > maxMs) return false;
      // One more millisecond, since a timer may fire that much early.
      await sleep(this.remainingMs + 1 + this.#queued++ * SPACING_MS, undefined, { signal });
    }
    return true;
  }
}
