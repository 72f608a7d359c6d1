// The stored format. Released files must keep opening, so fields are only ever added, and as optional ones.
import * as z from 'zod';
import { VERDICTS } from './verdict.ts';

export const FORMAT_VERSION = 1;

const json = z.record(z.string(), z.unknown());
const counts = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
const tokens = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().nullable().describe('US dollars; null when the model has no known price.'),
});
const usage = tokens.extend({ requests: z.number() });
const finding = z.object({ name: z.string(), passed: z.boolean(), detail: z.string() });
const testStatus = z.enum(['passed', 'failed', 'skipped', 'absent']);

const conditions = z.object({
  seed: z.number().describe('Of the order of the tests, and of hashing.'),
  contention: z.boolean().describe('Busy processes competed with the tests for the CPU.'),
});
const rate = z.object({ failed: z.number(), runs: z.number() });

const flake = z.object({
  id: z.string().describe('The same from run to run.'),
  name: z.string(),
  file: z.string().optional(),
  found: rate.describe('In the unpatched runs that found it.'),
  conditions: conditions.optional().describe('Of a run in which it failed.'),
  again: rate.optional().describe('Alone, under those conditions.'),
  alone: rate.optional().describe('Alone, with other seeds.'),
  failsAfter: z.string().optional().describe('The test that makes it fail.'),
  needs: z.string().optional().describe('The test without which it fails.'),
  proof: z
    .object({
      outcome: z.enum(['repaired', 'unproven', 'still-fails']),
      with: rate,
      without: rate,
      runsNeeded: z.number().optional().describe('About how many runs a proof would take, when it is unproven.'),
    })
    .optional()
    .describe('The runs with the patch, and those without it that alternated with them.'),
});

const failure = z.object({
  name: z.string(),
  file: z.string().optional().describe('Relative to the repository root.'),
  line: z.number().optional(),
  message: z.string().describe('Without the patch, unless it fails only with it.'),
  messageAfter: z.string().optional().describe('With the patch, when it fails both ways.'),
  before: testStatus,
  after: testStatus.nullable().describe('Null when the tests never ran on a patch.'),
});

const decision = z.object({
  tool: z.string(),
  subject: z.string().describe('The command, the paths or the arguments that were judged.'),
  decision: z.enum(['allow', 'deny']),
  stage: z.enum(['guard', 'deny-rule', 'allow-rule', 'read-only', 'mode', 'classifier', 'person']),
  reason: z.string(),
  classifier: z.enum(['allow', 'deny', 'unsure', 'malformed', 'unavailable']).optional(),
  allowWith: z.string().optional().describe('The line of YAML that would allow a denied call, where one would.'),
});

export const resultSchema = z.object({
  name: z.string(),
  verdict: z.enum(VERDICTS),
  reason: z.string(),
  changedFiles: z.array(z.string()),
  patchHash: z.string().optional().describe('The SHA-256 of the patch that was judged.'),
  usage,
  tests: z.object({ before: counts.nullable(), after: counts.nullable() }),
  failures: z.array(failure).describe('Each test that failed before or after.'),
  diagnostics: z
    .object({ before: z.number(), after: z.number().nullable(), rows: z.array(failure) })
    .optional()
    .describe('What the checks and compilers found: how many before and after, and the first of them.'),
  checks: z.array(finding).describe('What verification found.'),
  known: z
    .object({ failed: z.array(z.string()), passed: z.array(z.string()), unmatched: z.array(z.string()) })
    .optional()
    .describe("The tests that the task's `known` covers, by name, and its patterns that cover none."),
  denials: z.array(decision),
  notes: z.array(z.string()),
  timing: z.object({ total: z.number(), tests: z.number(), model: z.number(), tools: z.number() }).describe('In ms.'),
  explanation: z.string().optional().describe("The model's own account of the cause. Nothing checks it."),
  question: z.string().optional().describe('What the model asked when nobody was there.'),
  proposal: z
    .object({
      decisions: z.array(z.string()).describe('What a person must decide.'),
      unlocked: z.array(z.object({ file: z.string(), reason: z.string().describe("In the model's words.") })),
      tests: z.array(z.string()).describe('The tests whose names or expectations the patch changes.'),
    })
    .optional(),
  inherited: z.array(z.string()).optional().describe('Under `--base`, the failures that the merge base has too.'),
  culprit: z
    .object({ commit: z.string(), subject: z.string() })
    .optional()
    .describe('The commit that broke the tests.'),
  reruns: z.object({ failed: z.number(), passed: z.number() }).optional().describe('Runs of the unpatched tests.'),
  flakes: z.array(flake).optional().describe('The tests that both passed and failed with no patch.'),
  hunt: z.object({ runs: z.number(), wanted: z.number() }).optional().describe('The whole runs that `repeat` got.'),
  flakeRecord: z
    .array(flake.pick({ id: true, name: true, conditions: true }).extend({ times: z.number(), last: z.string() }))
    .optional()
    .describe('Each test that was flaky in this run or in its history: in how many runs, and when last.'),
  base: z
    .object({
      commit: z.string().optional(),
      uncommitted: z.boolean().optional().describe('Tracked files differed from that commit.'),
      tree: z.string().optional().describe('A hash of the files and the task.'),
      failure: z.string().optional().describe('A hash of the failing tests.'),
      lastGreen: z.string().optional().describe('The last commit on which the task is known to have passed.'),
    })
    .optional(),
  origin: z
    .object({ repository: z.string().optional(), name: z.string() })
    .optional()
    .describe('Set by a merge: whose task this is, and its name there.'),
  history: z.enum(['reverified', 'carried-over']).optional().describe('Set when an earlier run gave the answer.'),
});

const toolCall = z.object({
  id: z.string(),
  name: z.string(),
  args: json,
  malformed: z.string().optional().describe('Why the arguments could not be read.'),
});
const toolResult = z.object({ id: z.string(), name: z.string(), output: z.string(), isError: z.boolean() });
const modelMessage = z.object({
  role: z.literal('model'),
  text: z.string(),
  calls: z.array(toolCall),
  raw: z.unknown().optional().describe("The provider's own form of this turn, which is sent back untouched."),
});
const message = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text: z.string() }),
  modelMessage,
  z.object({ role: z.literal('tool'), results: z.array(toolResult) }),
]);
const toolDeclaration = z.object({ name: z.string(), description: z.string(), parameters: json });
const purpose = z.enum(['agent', 'classifier', 'review', 'search']);

const runInfo = z.object({
  version: z.string().describe('Of agent-run.'),
  started: z.string(),
  expected: z.array(z.string()).describe('The names of the tasks that this run, or this shard, had to report.'),
  shard: z.object({ index: z.number(), count: z.number(), all: z.array(z.string()) }).optional(),
  repository: z.string().optional(),
  replay: z.string().optional().describe('Set when the replies came from a recording: says which.'),
  demo: z.boolean().optional().describe("Set when the project was the demo's own, which is gone after the run."),
});

const storedTask = z.looseObject({ name: z.string(), test: z.string() });

const stamp = z.object({
  time: z.string().describe('ISO 8601.'),
  parent: z.string().optional().describe('The id of the `agent` call that this step belongs to.'),
});

export const eventSchema = z.discriminatedUnion('type', [
  stamp.extend({ type: z.literal('start'), version: z.number(), task: storedTask, run: runInfo }),
  stamp.extend({ type: z.literal('phase'), text: z.string().describe('What the runner begins to do.') }),
  stamp.extend({ type: z.literal('note'), text: z.string() }),
  stamp.extend({
    type: z.literal('command'),
    purpose: z.enum(['setup', 'prompt', 'verify', 'check', 'fix']),
    command: z.string(),
    exitCode: z.number(),
    output: z.string(),
    ms: z.number(),
  }),
  stamp.extend({
    type: z.literal('tests'),
    phase: z.enum(['baseline', 'confirm', 'rerun', 'retest', 'verify', 'control', 'base', 'bisect', 'hunt', 'narrow']),
    focused: z.boolean().describe('Only the failing tests or their files ran.'),
    conditions: conditions.optional(),
    counts: counts.nullable(),
    noneFinished: z.boolean().optional().describe('`counts` has only failures that stand for tests which never ended.'),
    exitCode: z.number(),
    timedOut: z.boolean(),
    output: z.string(),
    ms: z.number(),
    waitedMs: z.number().optional().describe('The part of `ms` that the task waited, when the run had a head start.'),
  }),
  stamp.extend({
    type: z.literal('request'),
    id: z.number(),
    purpose,
    model: z.string(),
    continues: z
      .object({ request: z.number(), kept: z.number() })
      .optional()
      .describe("Also sent: that request's system text, its tools and its first `kept` messages."),
    system: z.string().optional(),
    tools: z.array(toolDeclaration).optional(),
    messages: z.array(message),
  }),
  stamp.extend({ type: z.literal('retry'), request: z.number(), reason: z.string(), waitMs: z.number() }),
  stamp.extend({
    type: z.literal('reply'),
    request: z.number(),
    purpose,
    message: modelMessage,
    usage: tokens,
    ms: z.number(),
  }),
  stamp.extend({
    type: z.literal('no-reply'),
    request: z.number(),
    purpose,
    kind: z.string(),
    usage: tokens.optional().describe('What the failed attempts were billed for.'),
    reason: z.string(),
    ms: z.number(),
  }),
  stamp.extend({ type: z.literal('permission'), call: z.string(), ...decision.shape }),
  stamp.extend({ type: z.literal('tool'), ...toolResult.shape, args: json, ms: z.number() }),
  stamp.extend({ type: z.literal('check'), ...finding.shape }),
  stamp.extend({ type: z.literal('patch'), files: z.array(z.string()), diff: z.string() }),
  stamp.extend({ type: z.literal('result'), result: resultSchema }),
]);

export const transcriptSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  task: storedTask,
  result: resultSchema,
  events: z.array(eventSchema),
});

export const summarySchema = z.object({
  version: z.literal(FORMAT_VERSION),
  run: runInfo.extend({
    ms: z.number(),
    notApplied: z.string().optional().describe('Why `--apply` changed nothing.'),
  }),
  tasks: z.array(resultSchema),
});

export type Counts = z.infer<typeof counts>;
export type Conditions = z.infer<typeof conditions>;
export type Rate = z.infer<typeof rate>;
export type FlakeAccount = z.infer<typeof flake>;
export type Tokens = z.infer<typeof tokens>;
export type Usage = z.infer<typeof usage>;
export type Finding = z.infer<typeof finding>;
export type Failure = z.infer<typeof failure>;
export type Decision = z.infer<typeof decision>;
export type Result = z.infer<typeof resultSchema>;
export type ToolCall = z.infer<typeof toolCall>;
export type ToolResult = z.infer<typeof toolResult>;
export type ToolDeclaration = z.infer<typeof toolDeclaration>;
export type ModelMessage = z.infer<typeof modelMessage>;
export type Message = z.infer<typeof message>;
export type Purpose = z.infer<typeof purpose>;
export type RunInfo = z.infer<typeof runInfo>;
export type Event = z.infer<typeof eventSchema>;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
export type StoredTranscript = z.infer<typeof transcriptSchema>;
export type Summary = z.infer<typeof summarySchema>;
