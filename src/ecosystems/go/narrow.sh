# shellcheck shell=bash disable=SC2154
# Of the packages in the arguments of `go test`, keeps those that focus.go names: Go links each one's tests at every run.
# Where that cannot be told, they all stay.
leading=() named=() listed=()
while [[ $1 == -* && $1 != -args ]]; do
  [[ $1 == *=* || $2 == -* || $1 =~ ^--?(v|race|short|cover|json|trimpath)$ ]] || { leading+=("$1") && shift; }
  (($#)) && leading+=("$1") && shift
done
while [[ $1 == [^-]* ]]; do named+=("$1") && shift; done
wanted=$'\n'$(cut -d ' ' -f 2- "$folder/focus.go")$'\n'
if [[ ${#named[@]} -gt 1 || ${named[0]} == *... ]]; then
  while read -r package dir; do
    [[ $wanted == *$'\n'"$package"$'\n'* || $wanted == *$'\n'".${dir#"$AGENT_RUN_ROOT"}"$'\n'* ]] && listed+=("$package")
  done < <("$real" list "${first[@]}" -e -find -f '{{if .Module}}{{.ImportPath}} {{.Dir}}{{end}}' "${named[@]}" 2>/dev/null)
fi
((${#listed[@]})) && [[ ${named[0]} != *.go ]] && named=("${listed[@]}")
set -- "${leading[@]}" "${named[@]}" "$@"
