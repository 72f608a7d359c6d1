import { type Model, ModelError } from '../model/model.ts';
import type { ModelChoice, Price, Task } from '../task/task.ts';
import type { Purpose, Tokens } from '../transcript/format.ts';

export const HOW_TO_GIVE_A_PRICE =
  'Give it in the task file, in US dollars per million tokens, as in price: { input: 2, cachedInput: 0.1, output: 10 }';

/** What all the tasks of a run may spend together. */
export class RunBudget {
  /** The models that have answered at an unknown cost. */
  readonly unpriced = new Set<string>();
  #spent = 0;
  #stopped: string | undefined;

  constructor(readonly maxCost = Infinity) {}

  spend(cost: number): void {
    this.#spent += cost;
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

/** What one task may spend, on all of its models. */
export class TaskBudget {
  #tokens = 0;
  /** Of the requests whose cost is known. */
  #cost = 0;

  constructor(
    private readonly task: Task,
    readonly run: RunBudget,
    private readonly models: (id: string) => Model,
  ) {}

  /** Throws unless a request may be made. */
  check(id: string, purpose: Purpose): void {
    const { limits, classifier } = this.task;
    if (this.run.exhausted) throw new OverBudget(this.run.exhausted, true);
    if (this.#tokens >= limits.tokens) throw new OverBudget(`The limit of ${limits.tokens} tokens was reached`, false);
    if (this.#cost >= limits.cost) throw new OverBudget(`The cost limit of $${limits.cost} was reached`, false);
    this.checkPrice(id);
    // An error in the classifier's own request would only deny one call, so it is raised here, where it ends the task.
    if (purpose === 'agent') this.checkPrice(classifier);
  }

  /** Throws when the user has set a cost limit that cannot be held for this model. */
  checkPrice(id: string): void {
    const limit = this.task.hasCostLimit ? 'limits.cost' : this.run.maxCost < Infinity && '--max-cost';
    const isUnpriced = this.models(id).pricing === 'unknown' || this.run.unpriced.has(id);
    if (!limit || !isUnpriced || priceGivenFor(id, this.task, this.models)) return;
    throw new ModelError(
      'configuration',
      `${limit} cannot be held, as ${id} has no known price. ${HOW_TO_GIVE_A_PRICE}`,
    );
  }

  priceOf(id: string): Price | undefined {
    return priceGivenFor(id, this.task, this.models);
  }

  spend(id: string, { inputTokens, outputTokens, cost }: Tokens): void {
    if (cost === null) this.run.unpriced.add(id);
    this.#tokens += inputTokens + outputTokens;
    this.#cost += cost ?? 0;
    this.run.spend(cost ?? 0);
  }
}

/** A task's `price` is for its models that the table lacks. When it lacks none, it corrects that of `model`. */
export function priceGivenFor(
  id: string,
  { model, classifier, price }: ModelChoice,
  models: (id: string) => Model,
): Price | undefined {
  const unlisted = [model, classifier].filter((each) => models(each).pricing !== 'listed');
  return (unlisted.length > 0 ? unlisted : [model]).includes(id) ? price : undefined;
}
