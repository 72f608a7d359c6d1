#!/bin/bash
# shellcheck disable=SC2154
# Stands in for `ctest`, to keep it going after a failure and to focus it.
[[ $AGENT_RUN_WATCH == runners && ! $AGENT_RUN_CTEST ]] || exec "$real" "$@"
for word; do
  shift
  [[ $word == --stop-on-failure ]] || set -- "$@" "$word"
done
if [[ -s $folder/focus.cpp && ! " $*" =~ \ (-[RIUS]|--(tests-|union|script|build-and-test|rerun-failed)) ]]; then
  set -- "$@" -R "^($(sed 's/[][\\^$.|?*+()]/\\&/g' "$folder/focus.cpp" | paste -sd '|' -))$"
  echo '{"focused":true}' >>"$folder/reports/ctest.records"
fi
# A CTest that the tests themselves start is part of a test.
AGENT_RUN_CTEST=1 exec "$real" "$@"
