import type { Limits } from '../task/task.ts';
import type { Usage } from '../transcript/format.ts';

/** What all the tasks of a run may spend together. */
export class RunBudget {
  #spent = 0;
  #stopped: string | undefined;

  constructor(private readonly maxCost = Infinity) {}

  spend(cost: number | null): void {
    this.#spent += cost ?? 0;
  }

  stop(reason: string): void {
    this.#stopped ??= reason;
  }

  /** Why no further request may be made, if none may. */
  get exhausted(): string | undefined {
    return (
      this.#stopped ?? (this.#spent >= this.maxCost ? `The run's --max-cost of $${this.maxCost} is spent` : undefined)
    );
  }
}

/** A request that was not made, since a limit is reached. */
export class OverBudget extends Error {
  constructor(
    message: string,
    /** The limit is the whole run's, not the task's own. */
    readonly ofRun: boolean,
  ) {
    super(message);
  }
}

export function limitReached(limits: Limits, usage: Usage): string | undefined {
  if (usage.inputTokens + usage.outputTokens >= limits.tokens)
    return `The limit of ${limits.tokens} tokens was reached`;
  if (usage.requests > 0 && (usage.cost ?? 0) >= limits.cost) return `The cost limit of $${limits.cost} was reached`;
  return undefined;
}
