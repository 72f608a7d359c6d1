// A project's own GitHub workflows, which are the best evidence of how its tests run.
import path from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';

/** One command of a step, from its program's name on. */
export interface CiCall {
  text: string;
  folder: string;
  /** The variables that are the same wherever it runs. */
  env: Record<string, string>;
  job: CiJob;
}

export interface CiJob {
  calls: CiCall[];
  actions: string[];
  /** The name of the artifact in which it uploads JUnit files, as a glob. */
  report?: string;
  /** Each value that its steps give an action's input, over the whole matrix. */
  inputs(name: string): string[];
}

const STARTER = /^(npx|pnpm exec|pnpm|yarn|uvx|(uv|poetry|pipenv|pipx) run( --[\w-]+)*|python3? -m) +/;
const ANNOTATING = / --(output-format|out-format|reporter)[= ]github\S*/;
/** These mean something only in the workflow or the Makefile, or change the output that is read. */
export const NOT_PORTABLE = /[$`\\|;<>]/;

const words = z.string().catch('');
const texts = z.record(z.string(), z.string().catch('$')).catch({});
const place = { 'working-directory': z.string().optional() };
const scope = { env: texts, defaults: z.object({ run: z.object(place).optional() }).optional() };
const step = z.object({ ...place, run: words, uses: words, if: words, env: texts, with: texts });
const job = z.object({
  ...scope,
  'runs-on': words,
  services: z.unknown().optional(),
  strategy: z.object({ matrix: z.record(z.string(), z.array(z.unknown()).catch([])) }).catch({ matrix: {} }),
  steps: z.array(step).catch([]),
});
const workflow = z.object({ ...scope, jobs: z.record(z.string(), job) });

const uploadsJunit = ({ uses, with: { path = '' } }: z.output<typeof step>): boolean =>
  uses.includes('/upload-artifact@') &&
  /junit|surefire|test.?(result|report)|(result|report)s?[^/\s]*\.xml/i.test(path);

/** The jobs that run on Linux. A workflow that cannot be read has none. */
export function jobsIn(text: string): CiJob[] {
  // All values stay text, or Python 3.10 would be 3.1.
  const document = parseDocument(text, { schema: 'failsafe' });
  const { data } = workflow.safeParse(document.errors.length > 0 ? undefined : document.toJS());
  const jobs = Object.values(data?.jobs ?? {}).filter((each) => !/^(windows|macos)/i.test(each['runs-on']));
  return jobs.map(({ steps, defaults, env, services, strategy: { matrix } }) => {
    const valuesOf = (value: string): string[] => {
      const key = /^\$\{\{ *matrix\.([\w-]+) *\}\}$/.exec(value)?.[1];
      if (!key) return [value];
      const included = (matrix.include ?? []).map((row) => texts.parse(row)[key]);
      return [matrix[key], included].flat().filter((each) => typeof each === 'string');
    };
    const found: CiJob = {
      calls: [],
      actions: steps.map(({ uses }) => uses),
      report: steps.find(uploadsJunit)?.with.name?.replace(/\$\{\{.*?\}\}/g, '*'),
      inputs: (name) => steps.flatMap((each) => valuesOf(each.with[name] ?? '')),
    };
    for (const each of steps.filter((one) => !/== *'(windows|macos)/i.test(one.if))) {
      let folder = [each, defaults?.run, data?.defaults?.run].map((at) => at?.['working-directory']).find(Boolean);
      // With services, the variables lead to servers that a task does not have.
      const variables = Object.entries(services ? {} : { ...data?.env, ...env, ...each.env });
      const steady = variables.filter(([name, value]) => /^[A-Z_]\w*$/i.test(name) && !value.includes('$'));
      for (const call of callsIn(each.run)) {
        if (call.startsWith('cd ')) folder = path.join(folder ?? '.', call.slice(3));
        else found.calls.push({ text: call, folder: folder ?? '.', env: Object.fromEntries(steady), job: found });
      }
    }
    return found;
  });
}

export const runsTests = ({ calls }: CiJob): boolean =>
  calls.some(({ text }) => /test|\b[tn]ox\b|mvn|gradle/.test(text));

/** The calls in a folder that match. */
export function callsAt(jobs: CiJob[], folder: string, pattern: RegExp): CiCall[] {
  const calls = jobs.flatMap((each) => each.calls);
  return calls.filter((call) => path.relative(call.folder, folder) === '' && pattern.test(call.text));
}

/** What the call's job has run by then. */
export const callsBefore = (call: CiCall | undefined): CiCall[] =>
  call?.job.calls.slice(0, call.job.calls.indexOf(call)) ?? [];

/** Each command of a script, from its program's name on. */
export function callsIn(script: string): string[] {
  return script
    .replace(/ *\\\r?\n\s*/g, ' ')
    .split(/&&|\n/)
    .map((call) => call.trim().replace(/^@/, ''))
    .map((call) => /\$\$?\((gofmt [^()]*)\)/.exec(call)?.[1] ?? call.replace(STARTER, '').replace(ANNOTATING, ''))
    .filter(Boolean);
}
