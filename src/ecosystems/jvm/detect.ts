import { callsAt, type CiCall } from '../ci.ts';
import { outermost, owners, type Project, type Suite } from '../project.ts';
import { pin, type Toolchain } from '../toolchain.ts';

const JAVA: Toolchain = {
  input: 'java-version',
  files: ['.java-version'],
  command: ['java', '-version'],
  // Java 8 is also called 1.8.
  version: /(?<=(?:^|version ")(?:1\.)?)(?!1\.)\d+/,
  otherwise: '17',
};

const MAVEN = {
  kind: 'maven',
  manifests: ['pom.xml'],
  program: 'mvn',
  commands: (mvn: string) => ({
    // Surefire downloads its test provider only when it first runs tests.
    setup: [
      `${mvn} -B -q --fail-never dependency:go-offline`,
      `${mvn} -B -q --fail-never -Dmaven.test.failure.ignore test`,
    ],
    test: `${mvn} -B --offline test`,
  }),
};
const GRADLE = {
  kind: 'gradle',
  manifests: ['settings', 'build'].flatMap((name) => [`${name}.gradle`, `${name}.gradle.kts`]),
  program: 'gradle',
  commands: (gradle: string) => ({
    setup: [`${gradle} --no-daemon --continue test || true`],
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
        steps: [{ uses: 'actions/setup-java@v5', with: { distribution: 'temurin', ...pin(project, workdir, JAVA) } }],
      })),
  );
}
