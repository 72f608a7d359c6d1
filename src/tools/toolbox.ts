import type { Environment, Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import { glob } from './files/glob.ts';
import { grepSearch } from './files/grep-search.ts';
import { listDirectory } from './files/list-directory.ts';
import { readFile } from './files/read-file.ts';
import { replace } from './files/replace.ts';
import { writeFile } from './files/write-file.ts';
import { giveUp } from './give-up.ts';
import { backgroundTools } from './shell/background-tools.ts';
import { Background } from './shell/background.ts';
import { runShellCommand } from './shell/run-shell-command.ts';
import type { Tool, Toolbox, ToolContext, Workbench } from './tool.ts';

const DEFAULT = [readFile, replace, writeFile, grepSearch, glob, listDirectory, giveUp];
const READ_ONLY = ['read_file', 'glob', 'grep_search', 'list_directory'];

/** Each is loaded only for a task that enables it. */
const OPTIONAL: Record<string, () => Promise<(bench: Workbench) => Tool>> = {
  web_fetch: async () => (await import('./optional/web-fetch.ts')).webFetch,
  google_web_search: async () => (await import('./optional/google-web-search.ts')).googleWebSearch,
  agent: async () => (await import('./optional/agent.ts')).agent,
  ask_user: async () => (await import('./optional/ask-user.ts')).askUser,
  write_todos: async () => (await import('./optional/write-todos.ts')).writeTodos,
  folder_operations: async () => (await import('./optional/folder-operations.ts')).folderOperations,
  delete_file: async () => (await import('./optional/delete-file.ts')).deleteFile,
};

/** Whether a sub-agent may have the tool. */
export function isReadOnly(tool: string): boolean {
  return READ_ONLY.includes(tool);
}

/** Every tool that a task has. The gate decides which are offered. Rejects when an MCP server does not start. */
export async function openToolbox(task: Task, tree: Tree, context: ToolContext, env: Environment): Promise<Toolbox> {
  const bench: Workbench = { ...context, task, tree };
  const background = new Background(context);
  const enabled = Object.entries(OPTIONAL).filter(([name]) => task.tools.enable.includes(name));
  const makers = [...DEFAULT, ...(await Promise.all(enabled.map(([, load]) => load())))];
  const tools = [...makers.map((make) => make(bench)), ...(await shellTools(bench, background))];

  const hasServers = Object.keys(task.mcpServers).length > 0;
  const mcp = hasServers ? await (await import('./mcp/mcp-tools.ts')).openMcpTools(bench, env) : undefined;
  return {
    tools: [...tools, ...(mcp?.tools ?? [])],
    close: async () => void (await Promise.all([background.close(), mcp?.close()])),
  };
}

async function shellTools(bench: Workbench, background: Background): Promise<Tool[]> {
  if (!bench.task.tools.shell.enableInteractiveShell) {
    return [runShellCommand(bench, background), ...backgroundTools(background)];
  }
  const { openTerminal } = await import('./optional/terminal.ts');
  const { sendBackgroundInput } = await import('./optional/send-background-input.ts');
  return [
    runShellCommand(bench, background, openTerminal(bench)),
    ...backgroundTools(background),
    sendBackgroundInput(bench, background),
  ];
}
