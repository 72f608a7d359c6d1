// The SDK's own server. Run as a script, it serves standard input and output.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

export const SERVER_SCRIPT = fileURLToPath(import.meta.url);

const say = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

export function exampleServer() {
  const server = new McpServer({ name: 'example', version: '1' });
  const inputSchema = { a: z.number(), b: z.number() };
  server.registerTool('multiply', { inputSchema, annotations: { readOnlyHint: true } }, ({ a, b }) =>
    say(`product-${a * b}`),
  );
  server.registerTool('about.me', {}, () => say({ env: process.env, cwd: process.cwd() }));
  server.registerTool('fork', {}, () => say([process.pid, spawn('sleep', ['30'], { stdio: 'ignore' }).pid]));
  server.registerTool('hang', {}, () => new Promise(() => {}));
  server.registerTool(
    'crash',
    {},
    () => process.stderr.write('out of luck\n', () => process.exit(9)) && new Promise(() => {}),
  );
  return server;
}

if (process.argv[1] === SERVER_SCRIPT) {
  console.log('A banner that is not JSON');
  await exampleServer().connect(new StdioServerTransport());
}
