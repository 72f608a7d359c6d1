#!/bin/bash
# shellcheck disable=SC2154
# Stands in for `cargo-nextest`. It has every test listed after the summary, with its output, and keeps that list.
[[ ($2 == run || $2 == r) && $AGENT_RUN_WATCH == runners ]] || exec "$real" "$@"
unset AGENT_RUN_WATCH
report=$folder/reports/$$.nextest
shift 2
words=()
while (($# > 0)); do
  if [[ $1 =~ ^--(final-status-level|(success|failure)-output|max-fail)(=|$) ]]; then
    [[ $1 == *=* ]] || shift
  elif [[ ! $1 =~ ^--(no-fail-fast|fail-fast|n?ff|no-?capture)$ ]]; then
    words+=("$1")
  fi
  # Tests that ran one at a time still do.
  [[ $1 =~ ^--no-?capture$ ]] && export NEXTEST_TEST_THREADS=1
  shift
done
if [[ -s $folder/focus.rust ]]; then
  read -rd '' -a names <"$folder/focus.rust"
  words+=("${names[@]}")
  echo focused >>"$report"
fi
"$real" nextest run --no-fail-fast --final-status-level all --success-output final --failure-output immediate-final \
  "${words[@]}" 2>&1 | tee -a "$report" | sed '/^.\{0,20\} Summary.\{0,8\} \[/,$ { /Summary\|^error: /!d }'
code=${PIPESTATUS[0]}
# 100 means that tests failed. They are on record, and must not fail the command when some are known.
[[ $code == 100 && -e $folder/excuse ]] || exit "$code"
