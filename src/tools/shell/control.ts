// How `agent-run shells` reaches a running task: one JSON request and one JSON answer on a loopback port.
// A Unix socket would not do: results folders are often deeper than its path may be long.
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

const TIMEOUT_MS = 10_000;

/** Stands in the task's output folder while it has background commands. Only its owner can read the token. */
export interface Address {
  runner: number;
  port: number;
  token: string;
}

export type ControlRequest = { action: 'list' } | { action: 'log' | 'stop'; pid: number; lines?: number };

export interface ControlAnswer {
  ok: boolean;
  text: string;
}

export const addressFile = (folder: string): string => join(folder, 'shells.json');

/** Undefined when no running task answers for that folder, as after a run that was killed. */
export async function askTask(folder: string, request: ControlRequest): Promise<ControlAnswer | undefined> {
  try {
    const { runner, port, token } = JSON.parse(await readFile(addressFile(folder), 'utf8')) as Address;
    // Throws if the runner is gone, in which case the port may be someone else's by now.
    process.kill(runner, 0);
    const socket = connect({ host: '127.0.0.1', port, signal: AbortSignal.timeout(TIMEOUT_MS) });
    socket.end(JSON.stringify({ ...request, token }));
    return (await json(socket)) as ControlAnswer;
  } catch {
    return undefined;
  }
}
