import fs from 'node:fs';
import path from 'node:path';
import { type CiJob, runsTests } from '../../ecosystems/ci.ts';
import { openProject, type Project } from '../../ecosystems/project.ts';
import { findSuites } from '../../ecosystems/registry.ts';
import { actionReference, PLACEHOLDER, taskSchemaUrl } from '../../github/action-reference.ts';
import { DEFAULT_SCHEDULE, parseSchedule } from '../../github/schedule.ts';
import { nightlyWorkflow, pullRequestWorkflow, weeklyWorkflow, type Workflow } from '../../github/workflow.ts';
import { SERVICES } from '../../model/registry.ts';
import { visible } from '../../report/text.ts';
import { DEFAULT_MODEL } from '../../task/defaults.ts';
import { messageOf, UsageError } from '../../task/errors.ts';
import { loadTasks } from '../../task/load.ts';
import { parseModelId } from '../../task/model-id.ts';
import { INIT_FILE } from '../../task/task-files.ts';
import type { Task } from '../../task/task.ts';
import { flakyTaskFile, taskFile } from '../init/task-file.ts';
import { tryTasks } from '../init/try-tasks.ts';

/** The first of each is the one that is written; the others are spellings that a user's own file may have. */
const TASK_FILES = [INIT_FILE, 'agent-run.yml', 'agent-run.json'];
const FLAKY_TASK_FILE = 'agent-run-flaky.yaml';
const workflowFiles = (name: string): string[] =>
  ['yml', 'yaml'].map((ending) => `.github/workflows/${name}.${ending}`);

export async function init(flags: {
  schedule?: string;
  action?: string;
  flaky?: boolean;
  try?: boolean;
}): Promise<number> {
  const schedule = parseSchedule(flags.schedule ?? DEFAULT_SCHEDULE);
  const action = actionReference(flags.action);
  const project = await openProject(process.cwd());
  const suites = findSuites(project);

  const existing = (names: string[]): string | undefined =>
    names.find((name) => fs.lstatSync(path.join(project.root, name), { throwIfNoEntry: false }));
  const shown = (name: string): string => path.relative('.', path.join(project.root, name));
  const create = (names: string[], text: string): boolean => {
    try {
      const kept = existing(names);
      if (!kept) {
        const file = path.join(project.root, names[0]!);
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, project.notice + text, { flag: 'wx' });
      }
      console.log(kept ? `Kept ${shown(kept)}, which already exists.` : `Wrote ${shown(names[0]!)}.`);
      return !kept;
    } catch (error) {
      throw new UsageError(`Cannot write ${shown(names[0]!)}: ${messageOf(error)}`);
    }
  };

  if (suites.length === 0 && !existing(TASK_FILES)) {
    throw new UsageError(
      `Found no tests for npm, pnpm, yarn, Python, Go, Cargo, Maven, Gradle, CMake or make in ${project.root}.\n` +
        `Write ${TASK_FILES[0]} there with the line "test: <your command>", then run init again for the workflow.`,
    );
  }
  if (flags.flaky && !suites.some(({ test }) => test) && !existing([FLAKY_TASK_FILE])) {
    throw new UsageError(
      `Found no tests to repeat. Write ${FLAKY_TASK_FILE} with your task, another name and "repeat: 20", then run this again.`,
    );
  }
  const tasks = existing(TASK_FILES) ?? TASK_FILES[0]!;
  if (create(TASK_FILES, taskFile(suites, taskSchemaUrl(action)))) {
    for (const { workdir, test, checks = [] } of suites) {
      for (const command of [test, ...checks.map(({ run }) => run)].filter(Boolean))
        console.log(visible(`  ${command}${workdir === '.' ? '' : `  in ${workdir}`}`));
    }
  }
  const loaded = await loadTasks([tasks], { cwd: project.root, env: process.env, flags: {} });
  const keys = keysOf(loaded);
  const steps = suites.flatMap((suite) => suite.steps);
  const report = project.ci.find((job) => job.report && runsTests(job))?.report;
  const workflow = { action, taskFile: tasks, keys, steps, submodules: needsSubmodules(project), report };
  const written = [
    create(workflowFiles('agent-run'), nightlyWorkflow(workflow, schedule)),
    create(workflowFiles('agent-run-pull-request'), pullRequestWorkflow(workflow)),
  ];
  if (flags.flaky) {
    // The workflow has keys only for the models of the other tasks.
    const model = loaded.every((task) => task.model !== DEFAULT_MODEL) ? loaded[0]?.model : undefined;
    create([FLAKY_TASK_FILE], flakyTaskFile(suites, taskSchemaUrl(action), model));
    written.push(create(workflowFiles('agent-run-flaky'), weeklyWorkflow(workflow, FLAKY_TASK_FILE)));
  }
  const code = flags.try ? await tryTasks(loaded) : 0;
  if (!written.includes(true)) return code;

  const next = [
    ...(workflow.submodules
      ? ['Check out the submodules, if you have not: git submodule update --init --recursive']
      : []),
    flags.try ? 'Read the task file.' : 'Read the task file, and try it with no key: agent-run init --try',
    `Repair with ${keys.join(' and ')} set: agent-run ${shown(flags.flaky ? FLAKY_TASK_FILE : tasks)}`,
    ...stepsOnGitHub(workflow),
  ];
  console.log(`\nNext:\n${next.map((step, index) => `  ${index + 1}. ${step}`).join('\n')}`);
  if (!existing([FLAKY_TASK_FILE]))
    console.log('\nTo look for flaky tests once a week as well: agent-run init --flaky');
  return code;
}

/** A workflow that tests without them shows that they are not needed, and they may be private. */
function needsSubmodules(project: Project): boolean {
  const checksOut = (job: CiJob): boolean =>
    job.inputs('submodules').some((value) => /true|recursive/.test(value)) ||
    job.calls.some(({ text }) => text.includes('submodule'));
  const testing = project.ci.filter(runsTests);
  return project.has('.', '.gitmodules') && (testing.length === 0 || testing.some(checksOut));
}

/** The variables that hold the keys of the tasks' models. */
function keysOf(tasks: Task[]): string[] {
  const models = tasks.flatMap(({ model, classifier }) => [model, classifier]);
  return [...new Set(models.map((id) => SERVICES[parseModelId(id).provider].keys[0]))];
}

function stepsOnGitHub({ action, keys }: Workflow): string[] {
  const unknownHome = `The workflows will not run yet: this build of agent-run does not know which GitHub repository holds it.\n     Replace ${PLACEHOLDER}, in every job, with that repository and a tag or commit.`;
  return [
    ...(action === PLACEHOLDER ? [unknownHome] : []),
    ...keys.map(
      (key) =>
        `Add the repository secret ${key}: gh secret set ${key}\n     For Dependabot's pull requests, also: gh secret set ${key} --app dependabot`,
    ),
    'In Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests".',
    'Commit these files to the default branch.',
  ];
}
