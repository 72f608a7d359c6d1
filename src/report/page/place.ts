// Where the reader is lives in the address, so that a task or a step can be linked to.
export interface Place {
  task?: string;
  step?: number;
}

export function linkTo(task: string, step?: number): string {
  return `#${new URLSearchParams(step === undefined ? { task } : { task, step: String(step) })}`;
}

export function currentPlace(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { task: fields.get('task') ?? undefined, step: fields.has('step') ? Number(fields.get('step')) : undefined };
}
