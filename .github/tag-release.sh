#!/bin/bash
# Tags a commit that is HEAD plus dist/, so that the Action starts from a release with no download and no build.
# The commit is on no branch. vX.Y.Z is never moved; vX follows the newest release that is not a pre-release.
set -euo pipefail

version=$(node -p "require('./package.json').version")
[ -f dist/action.js ] || { echo 'dist/action.js is missing: run npm run build first.' >&2; exit 1; }

git add --force dist
commit=$(git -c user.name=agent-run -c user.email=noreply@agent-run.invalid \
  commit-tree -p HEAD -m "Release v$version" "$(git write-tree)")
git reset --quiet -- dist

tags=("$commit:refs/tags/v$version")
[[ $version == *-* ]] || tags+=("+$commit:refs/tags/v${version%%.*}")
git push --atomic origin "${tags[@]}"
