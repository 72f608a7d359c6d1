// The flags that several commands share. Values stay text here, and are checked where they are used.
import { MODEL_FORMS } from '../task/model-id.ts';
import { DEFAULT_OUT } from './flags.ts';

export const text = (describe: string) => ({ type: 'string', requiresArg: true, describe }) as const;
export const toggle = (describe: string) => ({ type: 'boolean', describe }) as const;
export const repeated = (describe: string) => ({ ...text(describe), array: true, nargs: 1 }) as const;

export const WORDS = { type: 'string', array: true } as const;
export const TASKS = { ...WORDS, describe: 'Task files, folders or globs' };
export const JSON_OUTPUT = { json: toggle('Print one JSON document on standard output') };
export const SANDBOX = { sandbox: text('bubblewrap (the default), none, or a container image') };
export const OUTPUT = { out: text(`Folder for the results (default: ${DEFAULT_OUT})`), ...JSON_OUTPUT };
export const MODE = { 'permission-mode': text('default, accept-edit, auto-mode (the default) or bypass') };

export const TASK_OVERRIDES = {
  test: text('The test command, in quotes; with it, no task file is needed'),
  check: repeated('A further command that must pass, such as a linter; may be repeated'),
  model: text(MODEL_FORMS),
  repeat: text('Look for flaky tests in this many runs, and repair them'),
  base: text('Repair the change made since the merge base with this ref, and keep to what it meant'),
  ...MODE,
  ...SANDBOX,
};

export const APPLY = { apply: toggle('Apply verified patches to your working tree') };

export const RUN = {
  ...TASK_OVERRIDES,
  ...OUTPUT,
  ...APPLY,
  'dangerously-skip-permissions': toggle('The same as --permission-mode bypass'),
  ask: toggle('Ask at the terminal in place of denying'),
  concurrency: text('Tasks at a time (default: one per core, up to 4)'),
  shard: text('Run share I of N of the tasks, as in 1/4'),
  history: text("The folder of an earlier run's results, to save requests"),
  failed: repeated('JUnit files of the red CI job, to start with its failing tests; may be repeated'),
  'max-cost': text('The most that the whole run may cost, in US dollars'),
};
