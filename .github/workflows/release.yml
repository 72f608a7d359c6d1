# Raise the version in package.json, then start this by hand on the main branch.
name: Release

on: workflow_dispatch

permissions: {}
concurrency: release

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          package-manager-cache: false
      - run: npm test
      - run: npm pack
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: |
            dist
            agent-run-*.tgz

  # No package is installed or run beside the write token.
  tag:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: .github/tag-release.sh
      - run: gh release create "v$(jq -r .version package.json)" agent-run-*.tgz --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
