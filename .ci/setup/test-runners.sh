#!/usr/bin/env bash
# A second Node, and the runners that are not npm packages. Those are fetched by test/support/languages.js.
set -euo pipefail

[ -x /usr/local/node24/bin/node ] || micromamba create -q -y -p /usr/local/node24 -c conda-forge nodejs=24
python3 -m pytest --version >/dev/null 2>&1 || python3 -m pip install -q pytest

tools=/usr/local/test-runners
# Later builds of Catch2 need a newer libstdc++ than Debian 12 has.
[ -x $tools/bin/gradle ] || micromamba create -q -y -p $tools -c conda-forge --no-deps cargo-nextest catch2=3.5.4 gradle
[ -x $tools/python/bin/tox ] ||
  { python3 -m venv $tools/python && $tools/python/bin/pip install -q django nox pytest pytest-cov pytest-rerunfailures pytest-xdist tox; }

# Or each test of Go would compile the standard library in its own sandbox.
go vet testing testing/internal/testdeps && go build testing/internal/testdeps internal/coverage/cfile
