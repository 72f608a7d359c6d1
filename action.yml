name: agent-run
description: Repair failing tests with an LLM, prove the fix on a clean copy, and offer it on a pull request.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: What to do. `run` runs tasks, `report` merges result folders, and `publish` offers the results on GitHub. Default `run`.
  tasks:
    description: Task files, folders or globs, one a line.
  test:
    description: A test command, in place of a task file.
  checks:
    description: Further commands that must pass, such as a linter or a type checker, one a line.
  repeat:
    description: Look for flaky tests in this many runs, and repair them. It beats the task file.
  gemini-api-key:
    description: The Gemini API key. Default the variable GEMINI_API_KEY.
  openai-api-key:
    description: The key for `openai/<id>` models. Default the variable OPENAI_API_KEY.
  anthropic-api-key:
    description: The key for `anthropic/<id>` models. Default the variable ANTHROPIC_API_KEY.
  model:
    description: The model, such as `gemini-4-hydrogen`, `openai/<id>` or `anthropic/<id>`. It beats the task file.
  permission-mode:
    description: '`default`, `accept-edit`, `auto-mode` or `bypass`. It beats the task file.'
  sandbox:
    description: As the flag `--sandbox`. It beats the task file.
  base:
    description: The branch, tag or commit that the change under repair started from. Default the pull request's base.
  out:
    description: The folder for results. Default `agent-run-results`.
  apply:
    description: '`true` applies verified patches to the workspace. Default `false`.'
  concurrency:
    description: How many tasks run at once.
  shard:
    description: '`I/N` runs the I-th of N parts of the tasks, counting from 1.'
  history:
    description: A folder of earlier results, which may be the same as `out`.
  failed:
    description: JUnit files of the red CI job, as globs, one a line. The repair starts with their failing tests.
  max-cost:
    description: The most that the whole run may cost, in US dollars.
  results:
    description: For `report`, result folders or globs, one a line. For `publish`, one folder. Default `agent-run-results`.
  pull-request:
    description: For `publish`, the number of the pull request to offer the results on. Default the event's. With none, it opens pull requests.
  push:
    description: For `publish`, `true` also commits `fixed` patches to that pull request's branch. Default `false`.
  github-token:
    description: For `publish`, a token that may write contents and pull requests. `run` only fetches commits with it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: The worst verdict of any task.
  fixed:
    description: The number of tasks whose verdict is `fixed`.
  out:
    description: The path of the folder of results.
  junit:
    description: The path of junit.xml.
  summary:
    description: The path of summary.json.
  pull-requests:
    description: For `publish`, a JSON array of the URLs of the open pull requests that hold these fixes.

runs:
  using: node24
  main: src/action/launcher.js
