import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { execa, type ResultPromise } from 'execa';
import { messageOf } from '../../task/errors.ts';
import type { Environment } from '../../task/task.ts';
import { Log } from '../shell/log.ts';
import WATCHDOG from './watchdog.sh' with { type: 'text' };

/** The SDK's own transport adds host variables, and leaves a stuck server and its children running. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly stderr = new Log();
  /** How the server ended, once it has. */
  ending?: string;
  #server?: ResultPromise;
  #watchdog?: ResultPromise;
  readonly #buffer = new ReadBuffer();

  constructor(private readonly launch: { command: string; args: string[]; cwd: string; env: Environment }) {}

  start(): Promise<void> {
    const { command, args, cwd, env } = this.launch;
    const options = { extendEnv: false, detached: true, buffer: false, reject: false };
    const server = (this.#server = execa(command, args, { ...options, cwd, env }));
    if (server.pid)
      this.#watchdog = execa('/bin/sh', ['-c', WATCHDOG, String(server.pid)], { ...options, env: { PATH: env.PATH } });

    server.stdout?.on('data', (chunk: Buffer) => this.#receive(chunk));
    server.stderr?.on('data', (chunk: Buffer) => this.stderr.write(chunk));
    void server.then((result) => {
      this.ending ??= result.originalMessage || `it ended with ${result.signal ?? `exit code ${result.exitCode}`}`;
      this.onclose?.();
      return this.close();
    });
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#server?.stdin?.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.#server?.stdin?.end();
    this.#watchdog?.stdin?.end();
    await this.#watchdog;
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      this.ending = `its answer is too large (${messageOf(error)})`;
      return void this.close();
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Many servers print a banner. The line is skipped.
        this.onerror?.(error as Error);
      }
    }
  }
}
