import { stringify } from 'yaml';
import type { Step } from '../ecosystems/project.ts';
import { inputOfKey } from '../model/registry.ts';

export interface Workflow {
  action: string;
  taskFile: string;
  /** The variables that hold the keys of the tasks' models. Each names a secret, and an input of the Action. */
  keys: string[];
  /** Steps that install toolchains. Of those that use one action, the first is kept. */
  steps: Step[];
  submodules?: boolean;
  /** The glob of the artifact in which the project's CI uploads JUnit files. */
  report?: string;
}

const REPORTS = '${{ runner.temp }}/ci-reports';

/** It shares the nightly workflow's history, and runs its tasks too, or their history would be gone after it. */
export function weeklyWorkflow(workflow: Workflow, flakyTaskFile: string): string {
  const taskFile = ['|', workflow.taskFile, flakyTaskFile].join('\n            ');
  return nightlyWorkflow({ ...workflow, taskFile }, '43 12 * * 0', 'agent-run on flaky tests');
}

export function nightlyWorkflow(workflow: Workflow, schedule: string, name = 'agent-run'): string {
  return `name: ${name}

on:
  schedule:
    - cron: ${yamlOf(schedule).trim()} # UTC
  workflow_dispatch:

permissions: {}
concurrency: agent-run

jobs:
  # Runs the project's code and the model, and can write nothing to the repository.
  repair:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 100 # the model and the review read recent commits
${repairSteps(workflow, { cache: 'agent-run-', maxCost: '10 # US dollars a night' })}

  # Holds the write token, and runs neither the model nor the project's code.
  publish:
    needs: repair
    if: \${{ !cancelled() && needs.repair.outputs.verdict }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      pull-requests: write
    steps:
${publishSteps(workflow)}
`;
}

export function pullRequestWorkflow(workflow: Workflow): string {
  return `name: agent-run on pull requests

on: pull_request

permissions: {}
concurrency:
  group: agent-run-pull-request-\${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  fork:
    if: github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - run: echo "::notice title=agent-run::Skipped, since a fork's pull request gets no secrets and may not write."

  # Runs the project's code and the model, and can write nothing to the repository.
  repair:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read${workflow.report ? '\n      actions: read' : ''}
    steps:${workflow.report ? fetchReport(workflow.report) : ''}
      - uses: actions/checkout@v7
        with:
          ref: \${{ github.event.pull_request.head.sha }} # not the merge commit, which is on no branch
          persist-credentials: false
${repairSteps(workflow, { cache: 'agent-run-pull-request-', maxCost: '2 # US dollars a run', failed: workflow.report && `${REPORTS}/**/*.xml` })}

  # Holds the write token, and runs neither the model nor the project's code.
  publish:
    needs: repair
    if: \${{ !cancelled() && needs.repair.result != 'skipped' && needs.repair.outputs.verdict }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # write, to push
      pull-requests: write
    steps:
${publishSteps(workflow)}
          push: false # true commits verified fixes to the branch
`;
}

function fetchReport(artifact: string): string {
  return `
      # The report of the branch's last red run says where to start. With none, or a stale one, it only takes longer.
      - env:
          GH_TOKEN: \${{ github.token }}
          GH_REPO: \${{ github.repository }}
          ARTIFACT: ${yamlOf(artifact.replace(/[^\w .*-]/g, '*')).trim()}
          REPORTS: ${REPORTS}
        run: |
          for run in $(gh run list --branch "$GITHUB_HEAD_REF" --status failure --limit 5 --json databaseId --jq '.[].databaseId'); do
            gh run download "$run" --pattern "$ARTIFACT" --dir "$REPORTS" && break
          done || true`;
}

/**
 * The YAML of the repair job, from the checkout's last inputs on. GitHub keeps each pull request's caches apart, so
 * `cache` need not hold its number.
 */
function repairSteps(
  { action, taskFile, keys, steps, submodules }: Workflow,
  { cache, maxCost, failed }: { cache: string; maxCost: string; failed?: string },
): string {
  const key = `${cache}\${{ github.run_id }}-\${{ github.run_attempt }}`;
  const secrets = keys.map((name) => `\n          ${inputOfKey(name)}: \${{ secrets.${name} }}`);
  const checkout = submodules ? '          submodules: recursive\n' : '';
  return `${checkout}${toolchains(steps)}      # With the last run's results, a known failure costs nothing.
      - uses: actions/cache/restore@v6
        with:
          path: agent-run-results
          key: ${key}
          restore-keys: ${cache}
      - uses: ${action}
        id: repair
        with:
          tasks: ${taskFile}
          history: agent-run-results${failed ? `\n          failed: ${failed}` : ''}
          max-cost: ${maxCost}${secrets.join('')}
      - uses: actions/cache/save@v6
        if: always() && steps.repair.outputs.out
        with:
          path: agent-run-results
          key: ${key}
      - uses: actions/upload-artifact@v7
        if: always() && steps.repair.outputs.out
        with:
          name: agent-run-results
          path: agent-run-results
          overwrite: true
    outputs:
      verdict: \${{ steps.repair.outputs.verdict }}`;
}

function publishSteps({ action }: Workflow): string {
  return `      - uses: actions/download-artifact@v8
        with:
          name: agent-run-results
          path: agent-run-results
      - uses: ${action}
        with:
          command: publish
          results: agent-run-results`;
}

function toolchains(steps: Step[]): string {
  const key = (step: Step): string | undefined => step.uses ?? step.run;
  const distinct = steps.filter((step, index) => steps.findIndex((other) => key(other) === key(step)) === index);
  return distinct.length > 0 ? yamlOf(distinct).replace(/^(?=.)/gm, '      ') : '';
}

/** Quotes are left out where YAML allows, since a project's formatter may insist on either kind. */
function yamlOf(value: unknown): string {
  return stringify(value, { singleQuote: true, lineWidth: 0 });
}
