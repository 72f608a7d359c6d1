name: agent-run
on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
permissions: {}
concurrency: agent-run
jobs:
  repair:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 100
      - uses: actions/cache/restore@v6
        with:
          path: agent-run-results
          key: agent-run-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: agent-run-
      - uses: __OWNER__/agent-run@main
        id: repair
        with:
          tasks: agent-run.yaml
          shard: ${{ matrix.shard }}/4
          history: agent-run-results
          max-cost: 5 # for each shard
          gemini-api-key: ${{ secrets.GEMINI_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: always() && steps.repair.outputs.out
        with:
          name: shard-${{ matrix.shard }}
          path: agent-run-results
          overwrite: true

  publish:
    needs: repair
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: __OWNER__/agent-run@main
        id: report
        with:
          command: report
          results: shards
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && steps.report.outputs.out }}
        with:
          path: agent-run-results
          key: agent-run-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.report.outputs.out }}
        with:
          name: agent-run-results
          path: agent-run-results
          overwrite: true
      - uses: __OWNER__/agent-run@main
        if: ${{ !cancelled() && steps.report.outputs.out }}
        with:
          command: publish
