# shellcheck shell=bash disable=SC2154
# Only Gradle's home can hand an init script to a `./gradlew` at any depth. So a run gets a home of its own, with links
# to all that the usual one holds but its daemons.
mkdir -p "$folder/gradle/init.d" && mv "$folder/init.gradle" "$folder/gradle/init.d/agent-run.gradle" || exit

# Java takes the user's home from the list of users. For one who is not on it, it takes HOME or, before Java 19, "?".
for usual in "$GRADLE_USER_HOME" "$(unset HOME && echo ~)/.gradle" "$HOME/.gradle" '?/.gradle'; do
  [[ -d $usual ]] && break
done
[[ $usual == /* ]] || usual=$PWD/$usual
entries=() scripts=("$usual"/init.d/*)
for entry in "$usual"/*; do [[ $entry == */daemon || $entry == */init.d ]] || entries+=("$entry"); done
((${#entries[@]} == 0)) || ln -s "${entries[@]}" "$folder/gradle/"
((${#scripts[@]} == 0)) || ln -s "${scripts[@]}" "$folder/gradle/init.d/"
