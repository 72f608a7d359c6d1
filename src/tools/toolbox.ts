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
import type { Tool, ToolContext, Workbench } from './tool.ts';

export interface Toolbox {
  tools: Tool[];
  /** Ends background commands and MCP servers. Never rejects. */
  close(): Promise<void>;
}

const READ_ONLY = ['read_file', 'glob', 'grep_search', 'list_directory'];

/** Whether a sub-agent may have the tool. */
export function isReadOnly(tool: string): boolean {
  return READ_ONLY.includes(tool);
}

export async function openToolbox(task: Task, tree: Tree, context: ToolContext, _env: Environment): Promise<Toolbox> {
  const bench: Workbench = { ...context, task, tree };
  const background = new Background(context);
  const tools = [
    ...[readFile, replace, writeFile, grepSearch, glob, listDirectory].map((make) => make(bench)),
    runShellCommand(bench, background),
    ...backgroundTools(background),
    giveUp(),
  ];
  return { tools, close: () => background.close() };
}
