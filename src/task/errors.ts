/** A bad task file, flag or input file. It is shown without a stack trace, and the exit code is 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
