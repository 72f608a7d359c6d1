import type { Environment, Task } from '../../task/task.ts';

const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

/** The host variables that a task hands to its MCP servers. Their values have to be redacted. */
export function mcpVariables(task: Task): string[] {
  return Object.values(task.mcpServers)
    .flatMap(({ env, headers }) => [...Object.values(env), ...Object.values(headers)])
    .flatMap((value) => [...value.matchAll(VARIABLE)].map(([, bare, braced]) => (bare ?? braced)!));
}

/** Fills in `$NAME` and `${NAME}`, as Gemini CLI does, so that no token has to stand in a task file. */
export function expand(values: Record<string, string>, env: Environment): Record<string, string> {
  const fill = (reference: string, bare?: string, braced?: string): string => {
    const value = env[(bare ?? braced)!];
    if (value === undefined) throw new Error(`${reference} is not set`);
    return value;
  };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value.replace(VARIABLE, fill)]));
}
