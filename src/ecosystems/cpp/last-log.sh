#!/bin/bash
# Prints the log of the CTest run in the build folder $1. CTest opens one as it starts, so the newest is never stale.
cd "$1/Testing/Temporary" || exit
for each in LastTest[._]*log*; do [[ $each -nt $log ]] && log=$each; done

# A check that fails in a loop prints without end. Between two lines that start or end a test, the middle is left out.
awk -v kept=100 '
  function flush(at) {
    for (at = (count > 2 * kept ? count - kept : kept); at < count; at++) print last[at % kept]
    count = 0
  }
  /\[( RUN      |       OK |  FAILED  |  SKIPPED |==========)\] |^(-|=)+$|<end of output>$/ { flush() }
  { if (count < kept) print; else last[count % kept] = $0; count++ }
  END { flush() }' "$log"
