import { posix } from 'node:path';
import { type Build, markedBy } from '../build.ts';

const maven: Build = {
  // A module that is up to date, and has no tests, shows no sign of the run.
  folders: (written, sources) =>
    written.some((path) => /(^|\/)(maven-status|(surefire|failsafe)-reports)\//.test(path))
      ? sources.endingWith('pom.xml').map((pom) => posix.join(pom, '../target'))
      : [],
  products: /^((test-)?classes\/.*\.class$|maven-status\/)/,
  // Maven compiles a changed module whole, but can miss the modules that depend on it, with the constants copied into them.
  outdate: (changes) =>
    changes.length > 0 ? "rm -rf maven-status; find . -path './*classes/*.class' -delete" : undefined,
};

/** Gradle goes by content, and runs again each task whose outputs are gone. */
const gradle: Build = {
  folders: markedBy(/\.gradle\/\d/),
  products: /^\.gradle\/|(^|\/)build\/(classes|kotlin|tmp\/compile[^/]*)\//,
  // The compiler's folders for generated code count as outputs even when they are empty.
  caches: `ls -d "\${GRADLE_USER_HOME:-$HOME/.gradle}"/caches/{[0-9],jars-}*
    find "$PWD" -name node_modules -prune -o -path '*/build/generated/sources' -prune -print`,
};

export const builds = [maven, gradle];
