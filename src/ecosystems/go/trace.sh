# shellcheck shell=bash disable=SC2154
# Runs `go test` for just the tests in `$pattern`, and counts how often each line of their module runs.
kept=()
while (($#)) && [[ $1 != -args ]]; do kept+=("$1") && shift; done
go() { "$real" "$1" "${first[@]}" "${@:2}"; }
profile=$folder/$$.cover
modules=$(go list -m -f '{{.Path}}/...')
# Code that runs once is not worth optimising.
for module in $modules; do kept=("-gcflags=$module=-N -l" "${kept[@]}"); done
# Of a flag that is given twice, the last counts.
go test "${kept[@]}" -count=1 -vet=off -run="$pattern" -covermode=atomic -coverprofile="$profile" \
  -coverpkg="${modules//$'\n'/,}" "$@"
sed -E -e '/ 0$/d' -e "$(go list -m -f 's|^{{.Path}}/|{{.Dir}}/|')" -e 's/\.[0-9]+,([0-9]+)\.[0-9]+ [0-9]+ /-\1 /' \
  "$profile" >"$AGENT_RUN_TRACE/$$"
exit
