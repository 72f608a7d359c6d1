#!/bin/bash
# shellcheck disable=SC2154
# Stands in for `tox` and `nox`. pipx starts them with -E, under which Python would not load the probe.
read -r first <"$real"
[[ $AGENT_RUN_WATCH && $first =~ ^#!(/.*python[0-9.]*)\ -E$ ]] && exec "${BASH_REMATCH[1]}" "$real" "$@"
exec "$real" "$@"
