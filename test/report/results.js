// Results and folders of them, made up for tests of what reads them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as fc from 'fast-check';
import { writeReports } from '../../src/report/write-reports.ts';
import { folderOf } from '../../src/task/folder-name.ts';
import { bareResult } from '../../src/transcript/result.ts';
import { hasVerifiedPatch, VERDICTS } from '../../src/transcript/verdict.ts';

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agent-run-reports-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
export const filesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .filter((name) => !fs.lstatSync(path.join(dir, name)).isDirectory())
    .sort();

export function folder(files = {}, dir = fs.mkdtempSync(path.join(scratch, 'd'))) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

export const DIFF = `diff --git a/src/sum.js b/src/sum.js
index 1111111..2222222 100644
--- a/src/sum.js
+++ b/src/sum.js
@@ -2,3 +2,3 @@
   let total = 0;
-  for (let i = 1; i < items.length; i++) total += items[i];
+  for (let i = 0; i < items.length; i++) total += items[i];
   return total;
`;

export const DENIAL = {
  tool: 'run_shell_command',
  subject: 'npx codegen',
  decision: 'deny',
  stage: 'classifier',
  classifier: 'unsure',
  reason: 'It may download a package.',
  allowWith: 'permissions: { allow: ["npx codegen"] }',
};

export const result = (name, verdict = 'passed', more = {}) => ({
  ...bareResult(name, verdict, `It is ${verdict}.`),
  ...more,
});

export const fixed = (name, more = {}) =>
  result(name, 'fixed', {
    changedFiles: ['src/sum.js'],
    usage: { requests: 1, inputTokens: 3000, outputTokens: 200, cost: 0.25 },
    tests: { before: { passed: 1, failed: 1, skipped: 0 }, after: { passed: 2, failed: 0, skipped: 0 } },
    failures: [
      {
        name: 'adds every item',
        file: 'test/sum.test.js',
        line: 6,
        message: '28 !== 168',
        before: 'failed',
        after: 'passed',
      },
    ],
    checks: [{ name: 'Clean copy', passed: true, detail: 'Every test passes.' }],
    timing: { total: 4000, tests: 1000, model: 2000, tools: 500 },
    ...more,
  });

const STARTED = '2027-01-02T03:00:00.000Z';

export const summaryOf = (tasks, run = {}) => ({
  version: 1,
  run: { version: '0.1.0', started: STARTED, expected: tasks.map(({ name }) => name), ms: 5000, ...run },
  tasks,
});

/** The events that lead to `result`. `text` is what the tests, the model and the tools say on the way. */
export function eventsOf(result, run, text = 'some output', diff = DIFF) {
  const call = { id: 'c1', name: 'run_shell_command', args: { command: text } };
  const said = { role: 'model', text, calls: [call] };
  const output = { id: 'c1', name: call.name, output: text, isError: false };
  const asked = { type: 'request', purpose: 'agent', model: 'gemini' };
  const steps = [
    { type: 'start', version: 1, task: { name: result.name, test: 'npm test' }, run },
    { type: 'phase', text: 'Running the tests' },
    {
      type: 'tests',
      phase: 'baseline',
      focused: false,
      counts: result.tests.before,
      exitCode: 1,
      timedOut: false,
      output: text,
      ms: 500,
    },
    { ...asked, id: 1, system: 'You mend code.', tools: [], messages: [{ role: 'user', text: 'The first message.' }] },
    {
      type: 'reply',
      request: 1,
      purpose: 'agent',
      message: said,
      usage: { inputTokens: 3000, outputTokens: 200, cost: 0.25 },
      ms: 2000,
    },
    ...result.denials.map((denial) => ({ type: 'permission', call: 'c1', ...denial })),
    { type: 'tool', ...output, args: call.args, ms: 500 },
    { ...asked, id: 2, continues: { request: 1, kept: 1 }, messages: [said, { role: 'tool', results: [output] }] },
    ...(result.changedFiles.length > 0 ? [{ type: 'patch', files: result.changedFiles, diff }] : []),
    { type: 'result', result },
  ];
  return steps.map((step, index) => ({ time: new Date(Date.parse(STARTED) + index * 1000).toISOString(), ...step }));
}

export const logOf = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** A folder as a run leaves it. */
export async function resultsFolder(tasks, { run, text, diff = DIFF, dir = folder() } = {}) {
  const summary = summaryOf(tasks, run);
  fs.mkdirSync(dir, { recursive: true });
  for (const result of tasks) {
    const events = eventsOf(result, summary.run, text, diff);
    const patch = hasVerifiedPatch(result.verdict) ? 'fix.patch' : 'attempt.patch';
    const files = {
      'events.jsonl': logOf(events),
      'transcript.json': JSON.stringify({ version: 1, task: events[0].task, result, events }),
      ...(result.changedFiles.length > 0 && { [patch]: diff }),
    };
    folder(files, path.join(dir, folderOf(result.name)));
  }
  await writeReports(dir, summary);
  return dir;
}

const AWKWARD = [
  ...[
    ']]>',
    '<![CDATA[',
    '&amp;',
    '&',
    '<',
    '"',
    "'",
    '</script>',
    '</details>',
    '<!--',
    '<img src=x onerror=alert(1)>',
  ],
  ...[
    '\x1b[2K',
    '\x9b',
    '\0',
    '\x08',
    '\x85',
    '\r',
    '\r\n',
    '\n',
    '\t',
    ' ',
    '\ufffe',
    '\uffff',
    '\ud800',
    '\udc00',
    '\u202e',
    '\u2028',
  ],
  ...[
    '::',
    ':',
    '::warning::x',
    '##',
    '#',
    '[',
    '##[error]',
    '@octocat',
    '#12',
    'https://example.com',
    '```',
    '`',
    '|',
    '\\',
    '合计',
    '👩‍💻',
  ],
];

export const anyText = fc
  .array(fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...AWKWARD) }, fc.string({ unit: 'binary', maxLength: 3 })), {
    maxLength: 8,
  })
  .map((parts) => parts.join(''));

/** A result with `text` in every field that a test or the model has a say in. */
export const saying = (text, verdict = 'fixed', name = 'job') =>
  fixed(name, {
    verdict,
    reason: text,
    explanation: text,
    question: text,
    notes: [text],
    changedFiles: [text],
    failures: [{ name: text, file: text, message: text, before: 'failed', after: 'failed' }],
    checks: [{ name: text, passed: false, detail: text }],
    denials: [{ ...DENIAL, tool: text, subject: text, reason: text, allowWith: text }],
  });

export const anyResult = fc.tuple(anyText, fc.constantFrom(...VERDICTS), anyText).map((fields) => saying(...fields));
