import type { Environment } from '../task/task.ts';
import { deleteFile, replace, unlockFile, writeFile } from './files/edit-tools.ts';
import { folderOperations } from './files/folder-operations.ts';
import { grepSearch } from './files/grep-search.ts';
import { glob, listDirectory } from './files/list-tools.ts';
import { readFile } from './files/read-file.ts';
import { agent, askUser, giveUp, googleWebSearch, writeTodos } from './plain-tools.ts';
import { setDependency } from './set-dependency.ts';
import { backgroundTools, sendBackgroundInput } from './shell/background-tools.ts';
import { Background } from './shell/background.ts';
import { runShellCommand } from './shell/run-shell-command.ts';
import type { Toolbox, ToolContext } from './tool.ts';

const DEFAULT = [readFile, replace, writeFile, grepSearch, glob, listDirectory, unlockFile, setDependency, giveUp];
const OPTIONAL = [googleWebSearch, agent, askUser, writeTodos, folderOperations, deleteFile];
const READ_ONLY = ['read_file', 'glob', 'grep_search', 'list_directory'];

/** Whether a sub-agent may have the tool. */
export function isReadOnly(tool: string): boolean {
  return READ_ONLY.includes(tool);
}

/** Every tool that a task has. The gate decides which are offered. Rejects when an MCP server does not start. */
export async function openToolbox(context: ToolContext, env: Environment): Promise<Toolbox> {
  const { enable, shell } = context.task.tools;
  const background = new Background(context);
  const ofBackground = backgroundTools(background);
  if (shell.enableInteractiveShell) ofBackground.push(sendBackgroundInput(background));
  const tools = [
    ...DEFAULT.map((make) => make(context)),
    ...(enable.includes('web_fetch') ? [(await import('./web/web-fetch.ts')).webFetch(context, env)] : []),
    ...OPTIONAL.map((make) => make(context)).filter(({ name }) => enable.includes(name)),
    runShellCommand(context, background),
    ...ofBackground.map((make) => make(context)),
  ];

  const hasServers = Object.keys(context.task.mcpServers).length > 0;
  const mcp = hasServers ? await (await import('./mcp/mcp-tools.ts')).openMcpTools(context, env) : undefined;
  return {
    tools: [...tools, ...(mcp?.tools ?? [])],
    stopProcesses: () => background.stopAll(),
    close: async () => void (await Promise.all([background.close(), mcp?.close()])),
  };
}
