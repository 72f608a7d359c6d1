const MAX_BYTES = 256 * 1024;

/** The latest output of a process, in bounded memory. */
export class Log {
  /** Twice what is promised, so that the older half can be dropped in one move. A flood then makes no garbage. */
  readonly #buffer = Buffer.allocUnsafeSlow(2 * MAX_BYTES);
  #kept = 0;
  /** How many bytes were ever written. */
  size = 0;

  write(chunk: Buffer): void {
    this.size += chunk.length;
    for (let copied = 0; copied < chunk.length;) {
      if (this.#kept === this.#buffer.length) this.#kept = this.#buffer.copy(this.#buffer, 0, MAX_BYTES);
      const count = chunk.copy(this.#buffer, this.#kept, copied);
      this.#kept += count;
      copied += count;
    }
  }

  /** What came after the first `since` bytes. A line whose start is lost is left out: it could hold half a secret. */
  text(since = 0): string {
    const bytes = this.#buffer.subarray(0, this.#kept);
    const dropped = this.size - this.#kept;
    if (since >= dropped) return bytes.subarray(since - dropped).toString();
    const newline = bytes.indexOf('\n');
    return `[Earlier output was dropped.]\n${newline < 0 ? '' : bytes.subarray(newline + 1).toString()}`;
  }
}
