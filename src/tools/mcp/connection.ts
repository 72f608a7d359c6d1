import { resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, McpError, type CallToolResult, type Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { createHttpClient, fetchThrough } from '../../http/client.ts';
import { formatDuration } from '../../task/duration.ts';
import { messageOf } from '../../task/errors.ts';
import type { Environment, McpServer } from '../../task/task.ts';
import type { ToolContext } from '../tool.ts';
import { StdioTransport } from './stdio-transport.ts';
import { expand } from './variables.ts';

const START_MS = 60_000;
const MAX_PAGES = 20;

/** One MCP server. Every error names it, and says what it last printed. */
export class Connection {
  readonly #client = new Client({ name: 'agent-run', version: '1' });
  #transport?: Transport;

  constructor(
    readonly name: string,
    readonly server: McpServer,
    private readonly context: ToolContext,
  ) {}

  /** Connects, and lists the server's tools. */
  open(env: Environment): Promise<McpTool[]> {
    return this.#attempt('did not start', START_MS, async (options) => {
      this.#transport = this.#createTransport(env);
      await this.#client.connect(this.#transport, options);
      if (!this.#client.getServerCapabilities()?.tools) return [];
      const tools: McpTool[] = [];
      for (let pages = 0, cursor: string | undefined; pages < MAX_PAGES; pages++) {
        const page = await this.#client.listTools({ cursor }, options);
        tools.push(...page.tools);
        if (!(cursor = page.nextCursor)) return tools;
      }
      throw new Error(`its list of tools has over ${MAX_PAGES} pages`);
    });
  }

  call(name: string, args: Record<string, unknown>): Promise<CallToolResult> {
    return this.#attempt('failed', Infinity, async (options) => {
      return (await this.#client.callTool({ name, arguments: args }, undefined, options)) as CallToolResult;
    });
  }

  async close(): Promise<void> {
    await this.#transport?.close();
  }

  #createTransport(env: Environment): Transport {
    const { command, args, url, headers } = this.server;
    if (command) {
      // In the user's own tree, which the model never writes to. Without PATH no `#!/usr/bin/env` line works.
      const cwd = resolve(this.context.task.root, this.context.task.workdir, this.server.cwd ?? '.');
      return new StdioTransport({ command, args, cwd, env: { PATH: env.PATH, ...expand(this.server.env, env) } });
    }
    return new StreamableHTTPClientTransport(new URL(url!), {
      fetch: fetchThrough(createHttpClient(env)),
      requestInit: { headers: expand(headers, env) },
    });
  }

  async #attempt<Result>(
    failed: string,
    defaultMs: number,
    work: (options: { timeout: number; signal: AbortSignal }) => Promise<Result>,
  ): Promise<Result> {
    const { task, signal, redact } = this.context;
    const timeout = this.server.timeout ?? Math.min(defaultMs, task.limits.command);
    try {
      return await work({ timeout, signal: AbortSignal.any([signal]) });
    } catch (error) {
      signal.throwIfAborted();
      const stdio = this.#transport instanceof StdioTransport ? this.#transport : undefined;
      const late = error instanceof McpError && error.code === Number(ErrorCode.RequestTimeout);
      const why = late
        ? `no answer in ${formatDuration(timeout)}`
        : (stdio?.ending ?? messageOf((error as Error).cause ?? error));
      const said = redact(stdio?.stderr.text() ?? '').trim();
      const message = `The MCP server "${this.name}" ${failed}: ${redact(why).slice(0, 1000)}\n${said.slice(-1000)}`;
      throw new Error(message.trimEnd(), { cause: error });
    }
  }
}
