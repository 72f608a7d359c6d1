import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters as plain } from 'node:util';
import { Capture } from './capture.ts';
import type { Exit, Sandbox, SpawnOptions } from './sandbox.ts';

const MAX_WHOLE_BYTES = 16_000_000;

export interface CommandResult extends Exit {
  stdout: string;
  stderr: string;
  /** Both streams, in the order in which they arrived. */
  output: string;
  ms: number;
}

/** The command as GitHub's `shell: bash` runs it: any line that fails, or any part of a pipeline, fails it. */
export const strictly = (command: string): string => `set -eo pipefail; ${command}`;

/** Keeps a stream whole for those who parse it. Past the limit it gives nothing, since a part would mislead them. */
export class Whole {
  #chunks: Buffer[] = [];
  #bytes = 0;

  readonly write = (chunk: Buffer): void => {
    this.#bytes += chunk.length;
    if (this.#bytes <= MAX_WHOLE_BYTES) this.#chunks.push(chunk);
    else this.#chunks = [];
  };

  text(): string {
    return plain(Buffer.concat(this.#chunks).toString());
  }
}

/** Runs a command to its end. Memory is bounded however much it prints, and colours are taken out. */
export async function runCommand(
  sandbox: Sandbox,
  command: string,
  options: SpawnOptions = {},
): Promise<CommandResult> {
  const started = performance.now();
  const [stdout, stderr, output] = [new Capture(), new Capture(), new Capture()];
  // Each stream is decoded by itself, so that interleaving cannot split a character.
  const into =
    (stream: Capture, listener?: (chunk: Buffer) => void, decoder = new StringDecoder()) =>
    (chunk: Buffer) => {
      const text = decoder.write(chunk);
      stream.write(text);
      output.write(text);
      listener?.(chunk);
    };
  const exit = await sandbox.spawn(command, {
    ...options,
    onStdout: into(stdout, options.onStdout),
    onStderr: into(stderr, options.onStderr),
  }).exited;
  const ms = Math.round(performance.now() - started);
  return { ...exit, stdout: plain(stdout.text()), stderr: plain(stderr.text()), output: plain(output.text()), ms };
}
