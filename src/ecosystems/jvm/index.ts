import type { Ecosystem } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';
import { builds } from './builds.ts';
import { detect } from './detect.ts';
import gradleHome from './gradle-home.sh' with { type: 'text' };
import { imports } from './imports.ts';
import initScript from './init.gradle' with { type: 'text' };
import { maven } from './maven.ts';
import shim from './mvn.sh' with { type: 'text' };

/** A frame has the file's name alone, and its folder as the package. */
const FRAME = /\bat (?:[\w.@]+\/+)?((?:[a-z_]\w*\.){1,20})[\w$.<>]{1,300}\((\w+\.\w+):(\d+)\)/g;

/**
 * Maven's own JVM spends a third of a short build on optimising code that it will hardly run again. With thresholds
 * 25 times the usual ones, only what a long build keeps running is optimised. The tests have a JVM of their own.
 */
const LATE_OPTIMISING = Object.entries({ Invocation: 5000, MinInvocation: 600, Compile: 15_000, BackEdge: 40_000 }).map(
  ([name, usual]) => `-XX:Tier4${name}Threshold=${usual * 25}`,
);
/** A focused run is short for sure, and gains more from no optimising at all. */
const FOCUSED = ['-Dsurefire.failIfNoSpecifiedTests=false', '-XX:TieredStopAtLevel=1'];

export const jvm: Ecosystem = {
  name: 'jvm',
  extensions: ['java', 'kt', 'kts', 'scala', 'groovy'],
  roles: {
    manifest: [file(/pom\.xml/), /\.gradle(\.kts)?$/],
    'runner configuration': [folder(/\.mvn|gradle\/wrapper/), file(/mvnw|gradlew|(gradle|junit-platform)\.properties/)],
    'check configuration': [
      file(/(checkstyle|spotbugs|findbugs|pmd|detekt)[^/]*\.(xml|ya?ml)|\.scalafmt\.conf|lombok\.config/),
    ],
  },
  byProducts: {
    cache: [folder(/\.gradle/)],
    other: [folder(/target\/((test-)?classes|surefire[^/]*|maven[^/]*)/), /\.class$/],
  },
  signs: {
    toolchain: [/JAVA_HOME .*not defined correctly|invalid target release|release version \d+ not supported/],
    dependency: [/ERROR.*(Could not (resolve dependencies|transfer artifact)|could not be resolved|in offline mode)/],
    command: [/there is no POM in this directory/],
    empty: [/No tests (were executed|matching pattern)/],
  },
  lacks: [
    {
      sign: /(_BuildScript_'|^>) Unsupported class file major version|^Gradle requires JVM \d+/,
      cause: 'Gradle does not run on this version of Java',
      cure: 'Set JAVA_HOME, before the run, to a JDK that it supports. Gradle 8 runs on Java 17, and 9 needs 17 or later.',
    },
    {
      sign: /Failed to execute goal .*(An API incompatibility|Fatal error compiling: java\.lang\.\w+Error)/,
      cause: 'A plugin of the build does not run on this toolchain',
      cure: "Set JAVA_HOME, before the run, to the JDK that the project's CI uses, or update the plugin.",
    },
  ],
  noise: {
    frame: [
      /^\s*at (app\/\/)?(java\.base(@[\d.]+)?|jdk|sun|junit|org\.(junit|opentest4j|testng|gradle|apache\.maven)|worker\.org\.gradle)[./]/,
    ],
  },
  unsteady: [[/^\[INFO\] (?:Total time|Finished at): +\d.*\n?|,? (?:-- )?Time elapsed: [\d.]+ ?(?:ms|sec|s)/gm, '']],
  neverSource: ['.gradle'],
  testStarts: [/@Test/],
  smells: {
    exit: [/\baddShutdownHook\b/],
    runner: [/\b(org\.junit|opentest4j|testng)\b/],
    equality: [/\bboolean\s+equals\b/],
    detection: [/\b(surefire|getStackTrace|StackWalker)/],
    dynamic: [/\bsetAccessible\b/],
    helper: [/\borg\.(junit|assertj|hamcrest)\b/],
  },
  movesFiles: [/\b(renameTo|ATOMIC_MOVE)\b/],
  suppressions: [/@(file:)?Suppress\w*|\bNOPMD\b|CHECKSTYLE[:.]\s*OFF|spotless:off|@formatter:off|ktlint-disable/],
  // A name with no source file behind it may be no class at all, as with Cucumber's features.
  runners: [maven, { name: 'gradle', selector: ({ file, path }) => file && path[2] }],
  hosting: {
    variables: () => ({
      GRADLE_OPTS: '-Dorg.gradle.daemon=false',
      // Maven 3.10 writes lock files into its repository even to read it, and beside a plain copy that is read-only.
      MAVEN_ARGS: '-Daether.system.named.factory=rwlock-local -Daether.system.named.nameMapper=gav',
    }),
  },
  probe: {
    files: { 'init.gradle': initScript },
    shims: { mvn: shim },
    prepare: gradleHome,
    env: (folder, classes) => ({
      GRADLE_USER_HOME: `${folder}/gradle`,
      MAVEN_OPTS: (classes.length > 0 ? [`-Dtest=${classes.join(',')}`, ...FOCUSED] : LATE_OPTIMISING).join(' '),
    }),
  },
  builds,
  checkers: [
    // As Maven prints it, and as it does itself.
    {
      name: 'javac',
      pattern: /^\[ERROR\] (?<file>.+\.java):\[(?<line>\d+),(?<column>\d+)\] (?<message>.+)(?<detail>(\n {2}\w.*)*)/,
    },
    { name: 'javac', pattern: /^(?<file>.+\.java):(?<line>\d+): error: (?<message>.+)(?<detail>(\n[ \t].*)*)/ },
  ],
  detect,
  imports,
  spellFrames: (text) =>
    text.replace(FRAME, (_, scope: string, name, line) => `${scope.replaceAll('.', '/')}${name}:${line}`),
};
