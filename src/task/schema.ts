import * as z from 'zod';
import { MODEL_FORMS, MODEL_ID } from './model-id.ts';
import { checkName } from './name.ts';
import { parseRule, parseToolRule } from './rule.ts';
import { TOOL_NAMES } from './tool-names.ts';
import { boolean, choice, command, duration, glob, list, number, parsedBy, scalar, section, text } from './values.ts';

export const PERMISSION_MODES = ['default', 'accept-edit', 'auto-mode', 'bypass'] as const;
const MAX_TASKS = 1000;

const texts = list(text);
const commands = list(command);
const globs = list(glob);
const count = number(z.int().positive());
const model = text.regex(MODEL_ID, 'must be a model id, such as gemini-4-hydrogen or openai/<id>');
const repeat = number(z.int().min(2).max(1000));
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, such as DATABASE_URL");
const variables = z.record(variable, scalar);
const rules = list(parsedBy(parseRule));
const toolRules = list(parsedBy(parseToolRule));
const url = z.url({ protocol: /^https?$/, error: 'must be an http or https address' });

const asRun = (value: unknown): unknown => (typeof value === 'string' ? { run: value } : value);
const hasRun = <Given extends { run?: string }>(given: Given): given is Given & { run: string } => Boolean(given.run);

const check = z.preprocess(
  asRun,
  section({ run: command, fix: command }).refine(hasRun, 'needs "run", the command that must pass'),
);

const service = z.preprocess(
  asRun,
  section({ run: command, ready: command }).refine(hasRun, 'needs "run", the command that starts it'),
);

const rate = number(z.number().nonnegative());
const price = section({ input: rate, cachedInput: rate, output: rate }).refine(
  (given): given is { input: number; cachedInput?: number; output: number } => 'input' in given && 'output' in given,
  'needs "input" and "output"',
);

const mcpServer = section({
  command: text,
  args: list(scalar),
  env: variables,
  cwd: text,
  url,
  httpUrl: url,
  headers: z.record(text, scalar),
  timeout: count.describe('Milliseconds.'),
  includeTools: texts,
  excludeTools: texts,
  type: choice(['stdio', 'http']),
  description: z.string(),
  trust: boolean.describe('Has no effect: only an allow rule approves an MCP tool.'),
}).refine(
  (server) => [server.command, server.url, server.httpUrl].filter(Boolean).length === 1,
  'needs exactly one of "command", "url" and "httpUrl"',
);

/** A bare word is an image only with a tag or a path, so that a misspelt back end is not sent to a registry. */
const sandbox = z.preprocess(
  (value) => {
    if (typeof value !== 'string') return value;
    return /[:/]/.test(value) ? { image: value } : value.trim().toLowerCase();
  },
  z.union(
    [z.enum(['bubblewrap', 'none']), z.strictObject({ image: text.regex(/^\w[\w.:/@-]*$/, 'must name an image') })],
    {
      error: 'must be bubblewrap, none or an image, such as { image: node:24 } or, as a flag, node:24',
    },
  ),
);

const fields = {
  name: scalar.pipe(parsedBy(checkName)).describe("Names the task's output folder. Default: the file's name."),
  workdir: scalar
    .pipe(text)
    .describe('Where commands run: relative to the git root that holds this file, or absolute.'),
  test: command.describe('The command that runs the tests. Optional once there are checks.'),
  checks: list(check).describe('Further commands that must pass. The model sees their findings and repairs them.'),
  known: list(text.regex(/^(?!!|\.?\/$)/, 'must be a name or a file, with no "!" before it')).describe(
    "Failures that do not count: globs over a test's name or its file.",
  ),
  repeat: repeat.describe('Look for flaky tests in this many runs, and repair them.'),
  prompt: z.string().describe('For the model. A line that starts with ! is run first, and its output shown.'),
  setup: commands.describe('Commands run once, with network, on the unpatched code.'),
  services: list(service).describe('Background processes that are up for every test run.'),
  verify: commands.describe('Further commands that a fix must pass. The model never sees them.'),
  results: globs.describe('JUnit files that the tests write, for a runner that is not recognised.'),
  protect: globs.describe('Globs that are read-only for the model, beside tests and runner configuration.'),
  editable: globs.describe('Globs taken out of protection.'),
  model: model.describe(`${MODEL_FORMS}.`),
  price: price.describe('US dollars per million tokens, for a model that is not in the table of prices.'),
  classifier: model.describe('The model that judges commands, and that reviews patches in place of `model`.'),
  review: choice(['auto', 'always', 'never']).describe('When a model reviews the patch. Default: always.'),
  permissions: section({
    mode: choice(PERMISSION_MODES),
    allow: rules.describe('Command prefixes, matched by whole words, or tool names.'),
    deny: rules.describe('As allow, which it beats.'),
  }),
  tools: section({
    core: toolRules.describe('Only these tools are available, and they are approved.'),
    exclude: toolRules.describe('The same as permissions.deny.'),
    enable: list(z.enum(TOOL_NAMES)).describe('Tools that are off by default.'),
    shell: section({ enableInteractiveShell: boolean }),
    web: section({ hosts: texts.describe('Private hosts that web_fetch may reach.') }),
  }),
  mcpServers: z.record(
    z.string().regex(/^(?!.*__)[\w.-]+$/, 'must be letters, digits, "-", "." and single "_"'),
    mcpServer,
  ),
  sandbox,
  network: boolean.describe("True shares the host's network."),
  ports: list(number(z.int().min(1).max(65535))).describe('Host loopback ports that are reachable without network.'),
  env: variables,
  passFiles: globs.describe('Untracked .env and credential files that are let in.'),
  passEnv: list(variable).describe('Host variables that are let in. Their values are redacted from every output.'),
  limits: section({
    turns: count,
    time: duration.describe('For the whole task, such as 20m.'),
    command: duration.describe('For one command or test run, such as 90s.'),
    tokens: count,
    cost: number(z.number().positive()).describe('US dollars.'),
  }),
};

export const taskSchema = section(fields);

export const taskFileSchema = section({
  ...fields,
  tasks: list(taskSchema)
    .refine((tasks) => tasks.length > 0 && tasks.length <= MAX_TASKS, `must hold from 1 to ${MAX_TASKS} tasks`)
    .describe('Several tasks, with the keys above as their defaults.'),
});

export const flagsSchema = section({
  test: command,
  check: commands,
  repeat,
  model,
  permissionMode: choice(PERMISSION_MODES),
  sandbox,
  base: text.regex(/^(?!-)/, 'must name a branch, a tag or a commit'),
});

export type TaskFields = z.output<typeof taskSchema>;
export type TaskFlags = z.output<typeof flagsSchema>;
