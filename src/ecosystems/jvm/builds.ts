import { type Build, markedBy } from '../build.ts';

const maven: Build = {
  folders: markedBy(/(maven-status|(surefire|failsafe)-reports)\//),
  products: /^((test-)?classes\/.*\.class$|maven-status\/)/,
  // Maven compiles a changed module whole, but can miss the modules that depend on it, with the constants copied into them.
  outdate: (changes) =>
    changes.length > 0 ? "rm -rf maven-status; find . -path './*classes/*.class' -delete" : undefined,
};

/** Gradle goes by content, and runs again each task whose outputs are gone. */
const gradle: Build = {
  folders: markedBy(/\.gradle\/\d/),
  products: /^\.gradle\/|(^|\/)build\/(classes|kotlin|tmp\/compile[^/]*)\//,
  caches: 'ls -d "${GRADLE_USER_HOME:-$HOME/.gradle}"/caches/{[0-9],jars-}*',
};

export const builds = [maven, gradle];
