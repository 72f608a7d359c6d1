import type { Task } from '../task/task.ts';

/** Things that tasks with equal keys share, each from the first one's start to the last one's end. */
export class Shared<Value> {
  readonly #groups = new Map<Task, { unfinished: Set<Task>; value?: Value; ended?: Promise<void> }>();

  /** `end` must not reject. */
  constructor(
    tasks: readonly Task[],
    keyOf: (task: Task) => string,
    private readonly end: (value: Value) => Promise<void>,
  ) {
    for (const members of Map.groupBy(tasks, keyOf).values()) {
      const group = { unfinished: new Set(members) };
      for (const task of members) this.#groups.set(task, group);
    }
  }

  of(task: Task, make: () => Value): Value {
    return (this.#groups.get(task)!.value ??= make());
  }

  /** May be called twice. */
  async release(task: Task): Promise<void> {
    const group = this.#groups.get(task)!;
    group.unfinished.delete(task);
    if (group.unfinished.size === 0 && group.value) [group.ended, group.value] = [this.end(group.value), undefined];
    await group.ended;
  }
}
