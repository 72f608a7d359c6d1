import { parseModelId } from './model-id.ts';
import type { TaskFields, TaskFlags } from './schema.ts';
import type { McpServer, Task } from './task.ts';
import { OPTIONAL_TOOLS } from './tool-names.ts';
import { isMapping } from './values.ts';

export const DEFAULT_MODEL = 'gemini-4-hydrogen';
const CLASSIFIER = 'gemini-3.5-flash-lite';
const LIMITS = { turns: 30, time: 20 * 60_000, command: 10 * 60_000, tokens: 2_000_000, cost: 2 };

/** A task's own keys over its file's. Sections merge key by key; a list, like an MCP server, replaces the other. */
export function inherit(shared: TaskFields, own: TaskFields): TaskFields {
  return { ...merge(shared, own), mcpServers: { ...shared.mcpServers, ...own.mcpServers } };
}

function merge(shared: object, own: object): Record<string, unknown> {
  const merged: Record<string, unknown> = { ...shared };
  for (const [key, value] of Object.entries(own)) {
    const below = merged[key];
    merged[key] = isMapping(below) && isMapping(value) ? merge(below, value) : value;
  }
  return merged;
}

/** All of a task but its name and place. A flag beats the file, and the file beats the default. */
export function withDefaults(fields: TaskFields, flags: TaskFlags): Omit<Task, 'name' | 'file' | 'root' | 'workdir'> {
  const { permissions, tools } = fields;
  const model = flags.model ?? fields.model ?? DEFAULT_MODEL;
  const repeat = flags.repeat ?? fields.repeat;
  const named = [...(tools?.enable ?? []), ...(tools?.core ?? [])];
  return {
    test: flags.test ?? fields.test ?? '',
    checks: flags.check?.map((run) => ({ run })) ?? fields.checks ?? [],
    known: fields.known ?? [],
    ...(repeat && { repeat }),
    prompt: fields.prompt ?? '',
    setup: fields.setup ?? [],
    services: fields.services ?? [],
    verify: fields.verify ?? [],
    results: fields.results ?? [],
    protect: fields.protect ?? [],
    editable: fields.editable ?? [],
    model,
    classifier: fields.classifier ?? (parseModelId(model).provider === 'gemini' ? CLASSIFIER : model),
    reviewer: fields.classifier ?? model,
    ...(fields.review && { review: fields.review }),
    permissions: {
      mode: flags.permissionMode ?? permissions?.mode ?? 'auto-mode',
      allow: permissions?.allow ?? [],
      deny: permissions?.deny ?? [],
    },
    tools: {
      ...(tools?.core && { core: tools.core }),
      exclude: tools?.exclude ?? [],
      enable: OPTIONAL_TOOLS.filter((name) => named.includes(name)),
      shell: { enableInteractiveShell: false, ...tools?.shell },
      web: { hosts: [], ...tools?.web },
    },
    mcpServers: Object.fromEntries(Object.entries(fields.mcpServers ?? {}).map(([name, own]) => [name, server(own)])),
    sandbox: flags.sandbox ?? fields.sandbox ?? 'bubblewrap',
    network: fields.network ?? false,
    ports: [...new Set(fields.ports)],
    env: fields.env ?? {},
    passFiles: fields.passFiles ?? [],
    passEnv: fields.passEnv ?? [],
    limits: { ...LIMITS, ...fields.limits },
    ...(flags.base && { base: { ref: flags.base } }),
    ...(fields.limits?.cost && { hasCostLimit: true }),
    // The price of the file's model says nothing about one that a flag puts in its place.
    ...(fields.price && model === (fields.model ?? model) && { price: fields.price }),
  };
}

function server(fields: NonNullable<TaskFields['mcpServers']>[string]): McpServer {
  const { httpUrl, type, description, trust, ...rest } = fields;
  return { args: [], env: {}, headers: {}, ...rest, ...(httpUrl && { url: httpUrl }) };
}
