/** The reason with which a task's signals abort when its time is up. */
export class OutOfTime extends Error {}

/** A task's time limit. It stands still while a person is waited for. */
export class Clock {
  readonly #deadlines: { reserve: number; controller: AbortController; timer?: NodeJS.Timeout }[] = [];
  #end: number;
  #pauses = 0;
  #pausedAt = 0;

  constructor(
    limit: number,
    private readonly cancelled: AbortSignal,
  ) {
    this.#end = performance.now() + limit;
  }

  get left(): number {
    return this.#end - performance.now();
  }

  /** Aborts when only `reserve` milliseconds are left, or the run is cancelled. */
  signal(reserve = 0): AbortSignal {
    const controller = new AbortController();
    this.#deadlines.push({ reserve, controller });
    this.#arm();
    return AbortSignal.any([controller.signal, this.cancelled]);
  }

  async pausedFor<Value>(wait: Promise<Value>): Promise<Value> {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    this.stop();
    try {
      return await wait;
    } finally {
      if (--this.#pauses === 0) this.#end += performance.now() - this.#pausedAt;
      this.#arm();
    }
  }

  stop(): void {
    for (const { timer } of this.#deadlines) clearTimeout(timer);
  }

  #arm(): void {
    this.stop();
    if (this.#pauses > 0) return;
    for (const deadline of this.#deadlines) {
      const abort = (): void => deadline.controller.abort(new OutOfTime('The time limit was reached'));
      deadline.timer = setTimeout(abort, Math.max(0, this.left - deadline.reserve));
    }
  }
}
