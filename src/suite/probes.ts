import { ECOSYSTEMS, RUNNERS } from '../ecosystems/registry.ts';
import { quote } from '../sandbox/quote.ts';
import { runCommand } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { SYSTEM_PATH } from '../sandbox/system-path.ts';
import type { Task } from '../task/task.ts';
import type { Focus } from './focus.ts';
import functions from './probes.sh' with { type: 'text' };
import type { TestCase } from './suite-run.ts';

export interface Probes {
  /** New for each run, so that nothing left by an earlier one is read or run. */
  folder: string;
  /** The variables that switch the probes on, at any depth of `npm test`, `make` or a script. */
  env: Record<string, string>;
}

/** What the probes are to change about a run. */
export interface Steering {
  focus?: Focus;
  /** The only tests to run within the focus. */
  exact?: readonly TestCase[];
  seed?: number;
}

/** Bash that runs `commands` with the functions of probes.sh, and with the project's JUnit files in `$@`. */
export function probeScript(task: Task, folder: string, ...commands: string[]): string {
  // Only the characters of a glob keep their meaning.
  const globs = task.results.map((glob) => glob.replace(/[^*?[\]{},!^\w./-]+/g, (literal) => quote(literal)));
  return [
    `folder=${quote(folder)} sandboxed=${task.sandbox === 'none' ? '' : 1} path=$PATH PATH=${SYSTEM_PATH}:$PATH`,
    functions,
    `shopt -s globstar nullglob; set -- ${globs.join(' ')}`,
    ...RUNNERS.flatMap(({ junit }) => junit?.list(task.test) ?? []),
    ...commands,
  ].join('\n');
}

/** One job writes every probe outside the tree, and notes which result files were there before the run. */
export async function installProbes(
  sandbox: Sandbox,
  task: Task,
  { focus, exact, seed }: Steering = {},
  signal?: AbortSignal,
): Promise<Probes> {
  // Coverage tools and transformers leave alone what lies under node_modules.
  const folder = `${sandbox.scratch}/node_modules/probes-${Math.random().toString(36).slice(2)}`;
  const commands = ['mkdir -p "$folder/bin" "$folder/reports" || exit'];
  // A known failure must not stop the command. The probes excuse each failure that they report, which is red all the same.
  if (task.known.length > 0) commands.push(': >"$folder/excuse"');
  if (seed) commands.push(`printf %s ${seed} >"$folder/seed"`);
  if (exact)
    commands.push(`printf %s ${quote(JSON.stringify(exact.map(({ path }) => path.slice(1))))} >"$folder/exact.json"`);
  const env: Probes['env'] = {
    AGENT_RUN_WATCH: 'runners',
    AGENT_RUN_ROOT: sandbox.root,
    PATH: `${folder}/bin:${sandbox.env.PATH ?? SYSTEM_PATH}`,
  };
  for (const ecosystem of ECOSYSTEMS) {
    const { name, probe } = ecosystem;
    const selectors = focus?.get(ecosystem);
    const files = { ...probe?.files, ...(selectors && { [`focus.${name}`]: selectors.join('\n') }) };
    commands.push(
      ...Object.entries(files).map(([file, text]) => `printf %s ${quote(text)} >"$folder/${file}" || exit`),
      ...Object.entries(probe?.shims ?? {}).map((shim) => `shim ${quote(...shim)}`),
      probe?.prepare ?? '',
    );
    for (const [variable, ours] of Object.entries((seed && probe?.seeded?.(seed)) || {})) {
      env[variable] = sandbox.env[variable] ?? ours;
    }
    for (const [variable, ours] of Object.entries(probe?.env?.(folder, selectors ?? []) ?? {})) {
      const theirs = variable.endsWith('HOME') ? undefined : sandbox.env[variable];
      env[variable] = [ours, theirs].filter(Boolean).join(variable.endsWith('PATH') ? ':' : ' ');
    }
  }
  const script = probeScript(task, folder, ...commands, 'chmod -R +x "$folder/bin"; stamp "$@" >"$folder/stale"; true');
  const done = await runCommand(sandbox, `eval "$(PATH=${SYSTEM_PATH}:$PATH cat)"`, {
    input: Buffer.from(script),
    signal,
  });
  if (done.code !== 0) throw new Error(`Could not prepare the test run: ${done.stderr.trim()}`);
  return { folder, env };
}
