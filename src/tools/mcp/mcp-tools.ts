import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import type { Environment } from '../../task/task.ts';
import type { Tool, Toolbox, ToolContext, ToolOutput } from '../tool.ts';
import { Connection } from './connection.ts';

/** The longest function name that OpenAI-compatible services take. */
const MAX_NAME = 64;

/** Starts all of the task's MCP servers, or none. */
export async function openMcpTools(context: ToolContext, env: Environment): Promise<Pick<Toolbox, 'tools' | 'close'>> {
  const connections = Object.entries(context.task.mcpServers).map(
    ([name, server]) => new Connection(name, server, context),
  );
  const close = async (): Promise<void> => void (await Promise.allSettled(connections.map((each) => each.close())));

  const opening = connections.map((connection) => toolsOf(connection, env));
  // One that is still starting could not be closed yet.
  if ((await Promise.allSettled(opening)).some(({ status }) => status === 'rejected')) await close();
  const tools = new Map<string, Tool>();
  for (const tool of (await Promise.all(opening)).flat()) {
    if (tools.has(tool.name)) context.note(`Two MCP tools are both named ${tool.name}, so the second is left out.`);
    else tools.set(tool.name, tool);
  }
  return { tools: [...tools.values()], close };
}

async function toolsOf(connection: Connection, env: Environment): Promise<Tool[]> {
  const { includeTools, excludeTools } = connection.server;
  return (await connection.open(env))
    .filter(({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools?.includes(name))
    .map((tool) => adapt(connection, tool));
}

/** The server checks the arguments. What it says of a tool's safety is not believed: every call is sensitive. */
function adapt(connection: Connection, tool: McpTool): Tool {
  const name = `mcp__${connection.name}__${tool.name}`.replace(/[^\w-]/g, '_').slice(0, MAX_NAME);
  const { $schema: _, ...parameters } = tool.inputSchema;
  const run = async (args: Record<string, unknown>): Promise<ToolOutput> => {
    const result = await connection.call(tool.name, args);
    return { text: textOf(result), isError: result.isError };
  };
  return {
    name,
    description: tool.description ?? tool.title ?? tool.name,
    parameters,
    prepare: (args) => Promise.resolve({ effect: { tool: name, kind: 'other', args }, run: () => run(args) }),
  };
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return part.uri;
    return part.type === 'resource' && 'text' in part.resource ? part.resource.text : `[${part.type} left out]`;
  });
  return parts.join('\n') || (structuredContent ? JSON.stringify(structuredContent) : '(empty)');
}
