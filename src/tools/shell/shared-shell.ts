import { randomUUID } from 'node:crypto';
import { Capture } from '../../sandbox/capture.ts';
import { quote } from '../../sandbox/quote.ts';
import type { Exit, Job, Sandbox } from '../../sandbox/sandbox.ts';

const CODE_DIGITS = 3;

/**
 * One bash that runs lines one after another. When a line ends it, by `exit` or a time-out,
 * the next line gets a new bash with the same folder and exported variables.
 */
export class SharedShell {
  /** Printed with the exit code after each line. */
  readonly #marker = randomUUID();
  #job?: Job;
  #onOutput?: (chunk: Buffer) => void;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly signal: AbortSignal,
  ) {}

  async run(line: string, timeout: number): Promise<Exit & { output: string }> {
    const job = (this.#job ??= this.#start());
    const output = new Capture();
    // The end of the output is held back, since the marker may arrive in pieces.
    let held = Buffer.alloc(0);
    const finished = new Promise<number>((resolve) => {
      const ending = this.#marker.length + CODE_DIGITS;
      this.#onOutput = (chunk) => {
        held = Buffer.concat([held, chunk]);
        const at = held.indexOf(this.#marker);
        const safe = at < 0 ? Math.max(0, held.length - ending) : at;
        output.write(held.subarray(0, safe));
        held = held.subarray(safe);
        if (at < 0 || held.length < ending) return;
        resolve(Number(held.toString('ascii', this.#marker.length, ending)));
        [held, this.#onOutput] = [Buffer.alloc(0), undefined];
      };
    });

    job.write(`eval ${quote(line)} </dev/null 9>&-\n${this.#report()}\n`);
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      job.kill().catch(() => {});
    }, timeout);
    const died = job.exited.then(({ code }) => {
      if (this.#job === job) this.#job = undefined;
      return code;
    });
    const code = await Promise.race([finished, died]).finally(() => clearTimeout(timer));
    output.write(held);
    return { code, timedOut, output: output.text() };
  }

  /** What the lines started in the background lives on. */
  close(): void {
    this.#job?.write('builtin exit\n');
  }

  #start(): Job {
    const onStdout = (chunk: Buffer): void => void (this.#job === job && this.#onOutput?.(chunk));
    const job = this.sandbox.spawn('exec bash --norc -s 2>&1 9>&1', { input: 'open', signal: this.signal, onStdout });
    job.write(`. ${this.#stateFile()} 2>/dev/null\n`);
    return job;
  }

  /** Saves the state and prints the marker, on a descriptor of its own and unseen by `set -x`. */
  #report(): string {
    const save = `{ export -p; printf 'cd %q\\n' "$PWD"; } >|${this.#stateFile()}`;
    const [first, rest] = [this.#marker.slice(0, 1), this.#marker.slice(1)];
    return `{ __code=$?; ${save}; printf '%s%s%0${CODE_DIGITS}d' ${first} ${rest} $__code >&9; } 2>/dev/null`;
  }

  #stateFile(): string {
    return quote(`${this.sandbox.scratch}/shell-${this.#marker.slice(0, 8)}`);
  }
}
