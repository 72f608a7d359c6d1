import type { Runner } from '../ecosystem.ts';

/** A name with no source file behind it may be no class at all, as with Cucumber's features. */
export const gradle: Runner = { name: 'gradle', selector: ({ file, path }) => file && path[2] };

/**
 * Only Gradle's home can hand an init script to a `./gradlew` at any depth. So a run gets a home of its own, with links
 * to all that the usual one holds but its daemons. Java takes the user's home from the list of users, not from HOME.
 */
export const MAKE_GRADLE_HOME = `
usual=\${GRADLE_USER_HOME:-$(unset HOME; echo ~)/.gradle}
[[ $usual == /* ]] || usual=$PWD/$usual
mkdir -p "$folder/gradle/init.d" && mv "$folder/init.gradle" "$folder/gradle/init.d/agent-run.gradle" || exit
for entry in "$usual"/{,init.d/}*; do
  [[ $entry == "$usual/daemon" || $entry == "$usual/init.d" ]] || ln -s "$entry" "$folder/gradle/\${entry#"$usual"/}"
done`;
