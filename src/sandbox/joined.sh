# shellcheck shell=bash
# <from> <to> [--clear] <mount>... copies a folder's content, but for the mounts in it and what cannot be read.
from=$1 to=$2
shift 2
shopt -s dotglob nullglob
if [ "$1" = --clear ]; then
  find "$to" -mindepth 1 -type d ! -perm -700 -exec chmod u+rwx {} \; && find "$to" -mindepth 1 -delete || exit
fi
mounts=("$@")

copy() {
  local entry mount is whole=()
  for entry in "$from$1"/*; do
    entry=${entry#"$from"} is=whole
    for mount in "${mounts[@]}"; do
      [[ $mount == "$entry" ]] && continue 2
      [[ $mount == "$entry"/* ]] && is=mixed
    done
    if [ $is = whole ]; then whole+=("$from$entry"); else mkdir -p "$to$entry" && copy "$entry"; fi
  done
  [ ${#whole[@]} = 0 ] || printf '%s\0' "${whole[@]}" | xargs -0 cp -dR --preserve=mode,timestamps,links -t "$to$1"
}
! LC_ALL=C copy '' 2>&1 | grep -v 'Permission denied$' >&2
