name: agent-run

on:
  schedule:
    - cron: 17 3 * * * # UTC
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
      # With the last run's results, a known failure costs nothing.
      - uses: actions/cache/restore@v6
        with:
          path: agent-run-results
          key: agent-run-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: agent-run-
      - uses: __OWNER__/agent-run@main
        id: repair
        with:
          tasks: agent-run.yaml
          history: agent-run-results
          max-cost: 10 # US dollars a night
          gemini-api-key: ${{ secrets.GEMINI_API_KEY }}
      - uses: actions/cache/save@v6
        if: always() && steps.repair.outputs.out
        with:
          path: agent-run-results
          key: agent-run-${{ github.run_id }}-${{ github.run_attempt }}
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
    if: ${{ !cancelled() && needs.repair.outputs.verdict }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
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
