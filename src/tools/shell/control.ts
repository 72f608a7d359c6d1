// How `agent-run shells` reaches a running task: one JSON request and one JSON answer on a loopback port.
// A Unix socket would not do: results folders are often deeper than its path may be long.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from '../../task/errors.ts';
import type { ToolContext } from '../tool.ts';

const MAX_REQUEST = 1000;
const TIMEOUT_MS = 10_000;

/** Stands in the task's output folder while it has background commands. Only its owner can read the token. */
interface Address {
  runner: number;
  port: number;
  token: string;
}

export type ControlRequest = { action: 'list' } | { action: 'log' | 'stop'; pid: number; lines?: number };

interface ControlAnswer {
  ok: boolean;
  text: string;
}

const addressFile = (folder: string): string => join(folder, 'shells.json');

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

/** What `agent-run shells` can do to a task's background commands. Each gives the text to show. */
interface Actions {
  list: () => Promise<string>;
  read: (pid: number, lines?: number) => Promise<string>;
  stop: (pid: number) => Promise<string>;
}

/** Answers `agent-run shells` until the function that it gives is called. */
export async function serveControl(background: Actions, context: ToolContext): Promise<() => Promise<void>> {
  const token = randomUUID();

  async function perform(received: string): Promise<string> {
    const request = JSON.parse(received) as ControlRequest & { token: string };
    if (request.token !== token) throw new Error('The token is wrong.');
    if (request.action === 'list') return background.list();
    if (request.action === 'log') return background.read(request.pid, request.lines);
    const text = await background.stop(request.pid);
    context.note(`agent-run shells: ${text}`);
    return text;
  }

  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const answer = (ok: boolean, text: string): void =>
      void socket.end(JSON.stringify({ ok, text: context.redact(text) } satisfies ControlAnswer));
    let received = '';
    socket.unref().on('error', () => {});
    socket.on('data', (chunk) => (received += chunk.toString()).length > MAX_REQUEST && socket.destroy());
    socket.on('end', () => {
      perform(received)
        .then((text) => answer(true, text))
        .catch((error: unknown) => answer(false, messageOf(error)));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const file = addressFile(context.shellsFolder);
  const address: Address = { runner: process.pid, port: (server.address() as AddressInfo).port, token };
  await writeFile(file, JSON.stringify(address), { mode: 0o600 });
  return async () => {
    server.close();
    await rm(file, { force: true });
  };
}
