#!/bin/bash
# shellcheck disable=SC2154
# Stands in for `go`. GOFLAGS=-json would also turn `go list` and `go env` into JSON, which breaks Makefiles; this
# changes `go test` alone, keeps its events, and prints the text that `go test -v` would.
[[ $1 == test && $AGENT_RUN_WATCH == runners ]] || exec "$real" "$@"
unset AGENT_RUN_WATCH
report=$folder/reports/$$.go
shift
for word; do
  shift
  [[ $word =~ ^--?(test\.)?failfast(=|$) ]] || set -- "$@" "$word"
done
first=()
[[ $1 == -C ]] && first=("$1" "$2") && shift 2
# shellcheck source=/dev/null
[[ -s $folder/focus.go ]] && source "$folder/narrow.sh"
# shellcheck source=/dev/null
[[ -e $folder/trace.sh ]] && source "$folder/trace.sh"
"$real" list "${first[@]}" -m -f '{"Module":{{printf "%q" .Path}},"Dir":{{printf "%q" .Dir}}}' >>"$report" 2>/dev/null
if [[ -s $folder/focus.go ]]; then
  first+=(-vet=off "-run=^($(cut -d ' ' -f 1 "$folder/focus.go" | paste -sd '|' -))$")
  echo '{"Focused":true}' >>"$report"
fi
[[ -s $folder/seed ]] && first+=("-shuffle=$(<"$folder/seed")")
show() {
  sed -e '/^{"/{' -e '/"Output":"/!d' -e 's/.*"Output":"//; s/\(\\n\)\{0,1\}"\(,"[A-Za-z]*":"[^"]*"\)*}$//' \
    -e 's/\\t/\t/g; s/\\"/"/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\\\\/\\/g' -e '}'
}
[[ " $* $GOFLAGS " == *' -json '* ]] && show() { cat; }
set -o pipefail
run() { "$real" test "${first[@]}" -json -count=1 -failfast=false "$@" | tee -a "$report" | show; }
run "$@" && exit
code=$?

# Failures that are on record must not fail the command when some are known, unless they kept tests from running.
excuse() { [[ -e $folder/excuse ]] && grep -q '"Action":"fail".*"Test":' "$report" && exit 0; }
grep -q '"Output":"panic: ' "$report" || excuse

# A panic ends its package's tests. Go on with those that have not started, which takes the -skip of Go 1.20.
[[ " $* $GOFLAGS" =~ \ --?skip ]] && exit $code
for ((panics = 0; panics < 10; panics++)); do
  (($(grep '"Test":.*"Output":"panic: ' "$report" | grep -vc 'test timed out') > panics)) || { ((panics > 0)) && excuse; break; }
  [[ $("$real" help testflag) == *-skip* ]] || break
  started=$(sed -n 's/.*"Action":"run".*"Test":"\([^"/]*\)".*/\1/p' "$report" | sort -u | paste -sd '|' -)
  run "-skip=^($started)$" "$@" && { excuse; break; }
done
exit $code
