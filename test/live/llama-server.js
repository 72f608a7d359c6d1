import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { serve } from '../support/loopback.js';

/** Serves a GGUF file on loopback with greedy sampling, so that a run can be repeated. */
export async function startLlamaServer(file, contextTokens) {
  const free = await serve(() => 'drop');
  free.close();
  const { port } = new URL(free.url);
  const flags = `--host 127.0.0.1 --port ${port} --ctx-size ${contextTokens} --parallel 1 --temp 0 --jinja`;
  const server = execa('llama-server', ['--model', file, ...flags.split(' ')], { stdout: 'ignore', reject: false });
  let ended;
  server.then((result) => (ended = result));

  while (!(await fetch(`${free.url}/health`).catch(() => undefined))?.ok) {
    if (ended) throw new Error(`${ended.shortMessage}\n${ended.stderr?.slice(-1000) ?? ''}`);
    await sleep(500);
  }
  return { url: `${free.url}/v1`, stop: () => (server.kill(), server) };
}
