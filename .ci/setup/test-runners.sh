#!/usr/bin/env bash
# A second Node, for the tests of the node:test adapter. The other runners are fetched by test/support/languages.js.
set -euo pipefail

[ -x /usr/local/node24/bin/node ] || micromamba create -q -y -p /usr/local/node24 -c conda-forge nodejs=24
python3 -m pytest --version >/dev/null 2>&1 || python3 -m pip install -q pytest
