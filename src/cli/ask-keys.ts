import readline, { type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for what is waiting in the terminal to arrive, and for the rest of an escape sequence. */
const SETTLE_MS = 40;

/** Takes the terminal's keys while `use` runs. What was typed before is dropped, so that it approves nothing unseen. */
export async function withKeyboard<Result>(use: () => Promise<Result>): Promise<Result> {
  const { stdin } = process;
  // In raw mode the terminal no longer turns Ctrl+C into a signal.
  const interrupt = (_: unknown, key: Key): void => {
    if (key.ctrl && key.name === 'c') process.kill(process.pid, 'SIGINT');
  };
  readline.emitKeypressEvents(stdin, { escapeCodeTimeout: SETTLE_MS } as never);
  stdin.setRawMode(true).on('keypress', interrupt).resume();
  try {
    await sleep(SETTLE_MS);
    return await use();
  } finally {
    stdin.off('keypress', interrupt).setRawMode(false).pause();
  }
}

/** Waits for the first key that `read` makes something of. */
export function nextKey<Answer>(read: (key: Key) => Answer | undefined, signal?: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const finish = (settle: () => void): void => {
      process.stdin.off('keypress', onKey).off('end', onEnd);
      signal?.removeEventListener('abort', onAbort);
      settle();
    };
    const onKey = (_: unknown, key: Key): void => {
      const answer = read(key);
      if (answer !== undefined) finish(() => resolve(answer));
    };
    const onEnd = (): void => finish(() => reject(new Error('the terminal was closed')));
    const onAbort = (): void => finish(() => reject(signal?.reason));
    process.stdin.on('keypress', onKey).on('end', onEnd);
    signal?.addEventListener('abort', onAbort);
    if (signal?.aborted) onAbort();
  });
}

/** One line, with the usual editing keys. Ctrl+D gives an empty one. */
export function nextLine(signal?: AbortSignal): Promise<string> {
  const editor = readline.createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise<string>((resolve, reject) => {
    editor.on('SIGINT', () => {}).on('close', () => (signal?.aborted ? reject(signal.reason) : resolve('')));
    editor.question('> ', resolve);
  }).finally(() => editor.close());
}
