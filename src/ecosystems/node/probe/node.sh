#!/bin/sh
# shellcheck disable=SC2154
# Stands in for `node`. A script that sets NODE_OPTIONS outright drops the probe, and this puts it back.
case $NODE_OPTIONS in
*"$folder"*) ;;
*) [ -z "$AGENT_RUN_WATCH" ] || export NODE_OPTIONS="--require \"$folder/probe.cjs\" $NODE_OPTIONS" ;;
esac
# In watch mode `node --test` never ends, and it is too late for the probe to change that.
case "$AGENT_RUN_WATCH $* " in
runners*" --test "*)
  for word; do
    shift
    [ "$word" = --watch ] || set -- "$@" "$word"
  done
  ;;
esac
exec "$real" "$@"
