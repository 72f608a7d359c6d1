import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { HOW_TO_GIVE_A_PRICE, priceGivenFor } from '../../agent/budget.ts';
import { createModels } from '../../model/models.ts';
import { KEY_VARIABLES, SERVICES } from '../../model/registry.ts';
import { withoutLogCommands } from '../../report/text.ts';
import { installSandbox, sandboxProblem } from '../../sandbox/install.ts';
import { withDefaults } from '../../task/defaults.ts';
import { messageOf } from '../../task/errors.ts';
import { loadTasks } from '../../task/load.ts';
import { parseModelId } from '../../task/model-id.ts';
import { INIT_FILE } from '../../task/task-files.ts';
import type { Environment, ModelChoice, Price } from '../../task/task.ts';
import { Redactor } from '../../transcript/redactor.ts';
import { tryModel } from '../try-model.ts';

interface DoctorFlags {
  tasks?: string[];
  model?: string;
  install?: boolean;
  live?: boolean;
}

type State = 'ok' | 'warning' | 'problem';

/** Checks what a run needs. A missing key is only a warning, since the demo, `verify` and green tests need none. */
export async function doctor(flags: DoctorFlags): Promise<number> {
  const { env } = process;
  const redactor = new Redactor();
  redactor.learn(KEY_VARIABLES.flatMap((name) => env[name]?.trim() || []));
  let isHealthy = true;
  const tell = (name: string, state: State, text: string): void => {
    isHealthy &&= state !== 'problem';
    console.log(withoutLogCommands(`${state.padEnd(8)} ${name.padEnd(8)} ${redactor.redact(text)}`));
  };

  const models = createModels(env);
  const prices = new Map<string, Price | undefined>();
  for (const choice of await modelChoices(flags, env)) {
    for (const id of [choice.model, choice.classifier]) prices.set(id, priceGivenFor(id, choice, models));
  }
  for (const [text, state] of new Map([...prices.keys()].map((id) => checkKey(id, env)))) tell('key', state, text);

  const git = await execa('git', ['--version'], { reject: false });
  if (git.failed) tell('git', 'problem', 'git is not installed, or is not on PATH. Patches are made with it.');
  else tell('git', 'ok', git.stdout);

  const problem = flags.install
    ? await installSandbox(env, console.error).then(() => undefined, messageOf)
    : await sandboxProblem(env);
  tell('sandbox', problem ? 'problem' : 'ok', problem || 'bubblewrap starts, with no network.');

  for (const [id, price] of flags.live ? prices : []) {
    const isPriced = await tryModel(models(id), price, (state, text) => tell('model', state, text));
    if (!isPriced) tell('model', 'warning', `${id} has no known price. ${HOW_TO_GIVE_A_PRICE}`);
  }
  return isHealthy ? 0 : 3;
}

/** The models of the named tasks; with `--live`, of the project's task file; or else the defaults. */
async function modelChoices({ tasks = [], model, live }: DoctorFlags, env: Environment): Promise<ModelChoice[]> {
  const files = tasks.length === 0 && live && existsSync(INIT_FILE) ? [INIT_FILE] : tasks;
  if (files.length === 0) return [withDefaults({}, { model: model || undefined })];
  return loadTasks(files, { cwd: process.cwd(), env, flags: { model } });
}

function checkKey(id: string, env: Environment): [text: string, State] {
  const { provider, name } = parseModelId(id);
  try {
    return [`${SERVICES[provider].describeAccess(name, env)}.`, 'ok'];
  } catch (error) {
    return [messageOf(error), 'warning'];
  }
}
