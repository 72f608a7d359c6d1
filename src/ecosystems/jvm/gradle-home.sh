# shellcheck shell=bash disable=SC2154
# Only Gradle's home can hand an init script to a `./gradlew` at any depth. A run finds that home at `$folder/gradle`.

# Java takes the user's home from the list of users. For one who is not on it, it takes HOME or, before Java 19, "?".
for usual in "$GRADLE_USER_HOME" "$(unset HOME && echo ~)/.gradle" "$HOME/.gradle" '?/.gradle'; do
  [[ -d $usual ]] && break
done
[[ $usual == /* ]] || usual=$PWD/$usual

if [[ $sandboxed && -w $usual ]]; then
  ln -s "$usual" "$folder/gradle"
else
  # The user's own home is not written to. Gradle fails to start some caches behind a link, so this is second best.
  mkdir -p "$folder/gradle/init.d"
  for entry in "$usual"/{,init.d/}*; do
    [[ $entry == */daemon || $entry == */init.d ]] || ln -s "$entry" "$folder/gradle/${entry#"$usual"/}"
  done
fi
mkdir -p "$folder/gradle/init.d" && mv "$folder/init.gradle" "$folder/gradle/init.d/agent-run.gradle"
