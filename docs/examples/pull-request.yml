name: agent-run on pull requests

on: pull_request

permissions: {}
concurrency:
  group: agent-run-pull-request-${{ github.event.pull_request.number }}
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
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }} # not the merge commit, which is on no branch
          persist-credentials: false
      # With the last run's results, a known failure costs nothing.
      - uses: actions/cache/restore@v6
        with:
          path: agent-run-results
          key: agent-run-pull-request-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: agent-run-pull-request-
      - uses: __OWNER__/agent-run@main
        id: repair
        with:
          tasks: agent-run.yaml
          history: agent-run-results
          max-cost: 2 # US dollars a run
          gemini-api-key: ${{ secrets.GEMINI_API_KEY }}
      - uses: actions/cache/save@v6
        if: always() && steps.repair.outputs.out
        with:
          path: agent-run-results
          key: agent-run-pull-request-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always() && steps.repair.outputs.out
        with:
          name: agent-run-results
          path: agent-run-results
          overwrite: true
    outputs:
      verdict: ${{ steps.repair.outputs.verdict }}

  # Holds the write token, and runs neither the model nor the project's code.
  publish:
    needs: repair
    if: ${{ !cancelled() && needs.repair.result != 'skipped' && needs.repair.outputs.verdict }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # write, to push
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: agent-run-results
          path: agent-run-results
      - uses: __OWNER__/agent-run@main
        with:
          command: publish
          results: agent-run-results
          push: false # true commits verified fixes to the branch
