const MAX_BYTES = 256 * 1024;

/** The latest output of a process, in bounded memory. */
export class Log {
  #chunks: Buffer[] = [];
  #kept = 0;
  /** How many bytes were ever written. */
  size = 0;

  write(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#kept += chunk.length;
    this.size += chunk.length;
    if (this.#kept < 2 * MAX_BYTES) return;
    this.#chunks = [Buffer.concat(this.#chunks).subarray(-MAX_BYTES)];
    this.#kept = MAX_BYTES;
  }

  /** What came after the first `since` bytes. A line whose start is lost is left out: it could hold half a secret. */
  text(since = 0): string {
    const bytes = Buffer.concat(this.#chunks);
    const dropped = this.size - this.#kept;
    if (since >= dropped) return bytes.subarray(since - dropped).toString();
    const newline = bytes.indexOf('\n');
    return `[Earlier output was dropped.]\n${newline < 0 ? '' : bytes.subarray(newline + 1).toString()}`;
  }
}
