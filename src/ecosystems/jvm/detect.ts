import { callsAt, type CiCall } from '../ci.ts';
import { outermost, owners, type Project, type Suite } from '../project.ts';
import { pin, type Toolchain } from '../toolchain.ts';

const JAVA: Toolchain = {
  input: 'java-version',
  files: ['.java-version'],
  command: ['java', '-version'],
  // Java 8 is also called 1.8.
  version: /(?<=(?:^|version ")(?:1\.)?)(?!1\.)\d+/,
  otherwise: '25',
};

const MAVEN = {
  kind: 'maven',
  manifests: ['pom.xml'],
  program: 'mvn',
  commands: (mvn: string) => ({
    // Surefire downloads its provider only once it has a test class. If none compiles, JUnit's own `Test` stands in.
    setup: [
      `${mvn} -B -q -Dmaven.test.failure.ignore test || ` +
        `${mvn} -B -q --fail-never dependency:go-offline surefire:test -Dtest=Test '-DdependenciesToScan=*:*'`,
    ],
    test: `${mvn} -B --offline test`,
  }),
};
const GRADLE = {
  kind: 'gradle',
  manifests: ['settings', 'build'].flatMap((name) => [`${name}.gradle`, `${name}.gradle.kts`]),
  program: 'gradle',
  commands: (gradle: string) => ({
    // Code that does not compile never gets to what tests need when they run. Listing checksums downloads that too.
    setup: [
      `${gradle} --no-daemon --continue test || ${gradle} --no-daemon --dry-run --write-verification-metadata sha256 || true`,
    ],
    test: `${gradle} --offline test`,
  }),
};

/** The modules of a build are one suite. Code that both tools build gets the one that CI uses, or else Maven. */
export function detect(project: Project): Suite[] {
  const callOf = ({ program }: typeof MAVEN, folder: string): CiCall | undefined =>
    callsAt(project.ci, folder, new RegExp(`^(\\./)?${program}w?\\b`))[0];
  const toolAt = (folder: string): typeof MAVEN =>
    project.has(folder, 'pom.xml') && (callOf(MAVEN, folder) || !callOf(GRADLE, folder)) ? MAVEN : GRADLE;

  return [MAVEN, GRADLE].flatMap((tool) =>
    owners(project, outermost(project.foldersWith(...tool.manifests)), /(test|spec).*\.(java|kt|groovy|scala)$/i)
      .filter((workdir) => toolAt(workdir) === tool)
      .map((workdir) => ({
        kind: tool.kind,
        workdir,
        ...tool.commands(project.has(workdir, `${tool.program}w`) ? `./${tool.program}w` : tool.program),
        inCi: callOf(tool, workdir),
        steps: [
          { uses: 'actions/setup-java@v6', with: { distribution: 'temurin', ...javaFor(project, workdir, tool) } },
        ],
      })),
  );
}

/** Gradle runs only on some versions of Java. Without a wrapper it is the runner's, which is a recent one. */
function javaFor(project: Project, folder: string, tool: typeof MAVEN): Record<string, string> {
  const pinned = pin(project, folder, JAVA);
  const java = Number(pinned[JAVA.input]);
  if (tool !== GRADLE || !java) return pinned;
  const wrapper = /gradle-(\d+\.\d+)/.exec(project.read(folder, 'gradle/wrapper/gradle-wrapper.properties'))?.[1];
  const isAtLeast = (version: string): boolean =>
    !wrapper || wrapper.localeCompare(version, 'en', { numeric: true }) >= 0;
  const newest = isAtLeast('9.1') ? java : isAtLeast('8.5') ? 21 : isAtLeast('7.3') ? 17 : 11;
  return { [JAVA.input]: String(Math.max(Math.min(java, newest), isAtLeast('9.0') ? 17 : 0)) };
}
