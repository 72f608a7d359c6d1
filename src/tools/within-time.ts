import { runInNewContext } from 'node:vm';

/** Runs synchronous work whose input could make it take minutes. Only `vm` can interrupt such work. */
export function withinTime<Result>(ms: number, work: () => Result, complaint: string): Result {
  try {
    return runInNewContext('work()', { work }, { timeout: ms }) as Result;
  } catch (cause) {
    throw new Error(complaint, { cause });
  }
}
