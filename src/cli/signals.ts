import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';

/** Turns a signal into a cancellation, so that the run can still write its reports. */
export function cancelOnSignals(): { signal: AbortSignal; number: () => number | undefined } {
  const controller = new AbortController();
  setMaxListeners(Infinity);
  let received: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      received ??= constants.signals[name];
      controller.abort(new Error(`${name} ended the run.`));
    });
  }
  return { signal: controller.signal, number: () => received };
}
