import { quote } from '../../sandbox/quote.ts';
import { runCommand } from '../../sandbox/run-command.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { SYSTEM_PATH } from '../../sandbox/supervisor-script.ts';
import type { Task } from '../../task/task.ts';
import { listReportFiles } from '../collect.ts';
import type { Focus } from '../focus.ts';
import { NODE_PROBE_FILES } from './node.ts';
import { PYTHON_PROBE_FILES } from './python.ts';
import { writeShims } from './shims.ts';

export interface Probes {
  /** New for each run, so that nothing left by an earlier one is read or run. */
  folder: string;
  /** The variables that switch the probes on, at any depth of `npm test`, `make` or a script. */
  env: Record<string, string>;
}

/** One job writes every probe outside the tree, and notes which result files were there before the run. */
export async function installProbes(
  sandbox: Sandbox,
  task: Task,
  focus?: Focus,
  signal?: AbortSignal,
): Promise<Probes> {
  // Coverage tools and transformers leave alone what lies under node_modules.
  const folder = `${sandbox.scratch}/node_modules/probes-${Math.random().toString(36).slice(2)}`;
  const files = { ...NODE_PROBE_FILES, ...PYTHON_PROBE_FILES, ...focus };
  const script = [
    `folder=${quote(folder)}`,
    'mkdir -p "$folder/bin" "$folder/reports" || exit',
    ...Object.entries(files).map(([name, text]) => `printf %s ${quote(text)} >"$folder/${name}" || exit`),
    writeShims(),
    listReportFiles(task),
    `[[ $# == 0 ]] || stat -c '%z %n' -- "$@" >"$folder/stale" 2>/dev/null; true`,
  ];
  const done = await runCommand(sandbox, `path=$PATH PATH=${SYSTEM_PATH}:$PATH; eval "$(cat)"`, {
    input: Buffer.from(script.join('\n')),
    signal,
  });
  if (done.code !== 0) throw new Error(`Could not prepare the test run: ${done.stderr.trim()}`);

  const before = (name: string, ours: string, separator: string): Record<string, string> => ({
    [name]: [ours, sandbox.env[name]].filter(Boolean).join(separator),
  });
  const env = {
    AGENT_RUN_WATCH: 'runners',
    AGENT_RUN_ROOT: sandbox.root,
    ...(focus?.['focus.json'] && { AGENT_RUN_FOCUS: `${folder}/focus.json` }),
    PATH: `${folder}/bin:${sandbox.env.PATH ?? SYSTEM_PATH}`,
    ...before('NODE_OPTIONS', `--require ${JSON.stringify(`${folder}/probe.cjs`)}`, ' '),
    ...(focus?.['focus.maven'] && before('MAVEN_OPTS', focus['focus.maven'], ' ')),
    ...before('PYTHONPATH', folder, ':'),
    // For a pytest that the Python probe does not reach; where it does, it takes this out again.
    ...before('PYTEST_ADDOPTS', `'--junitxml=${folder}/reports/pytest.xml'`, ' '),
  };
  return { folder, env };
}
