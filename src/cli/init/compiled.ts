// Tests have no network, so each `setup` downloads all that a build needs. It must also end well on broken code.
import path from 'node:path';
import { ACTIONS } from '../../github/workflow.ts';
import { ancestors, owners, type Project, type Suite } from './project.ts';

export function goSuites(project: Project): Suite[] {
  const modules = owners(project, project.foldersWith('go.mod'), /_test\.go$/);
  return modules.map((workdir) => ({
    kind: 'go',
    workdir,
    setup: ['go mod download'],
    test: 'go test ./...',
    steps: [{ uses: ACTIONS.setupGo, with: { 'go-version-file': path.join(modules[0]!, 'go.mod'), cache: false } }],
  }));
}

/** Rust's tests may be in any file, so a crate counts when one of its files holds a test. */
export function cargoSuites(project: Project): Suite[] {
  const crates = project
    .foldersWith('Cargo.toml')
    .filter((folder) => /^\[package\]/m.test(project.read(folder, 'Cargo.toml')));
  const files = project.files.filter(
    (file) => file.endsWith('.rs') && /#\[[\w:]*test\b|^\s*\/\/[/!] ```/m.test(project.read('.', file)),
  );
  return owners({ ...project, files }, crates, /\.rs$/).map((workdir) => ({
    kind: 'rust',
    workdir,
    setup: ['cargo fetch'],
    test: 'cargo test --offline --no-fail-fast',
    steps: [],
  }));
}

export function mavenSuites(project: Project): Suite[] {
  return outermost(project.foldersWith('pom.xml')).map((workdir) => {
    const mvn = project.has(workdir, 'mvnw') ? './mvnw' : 'mvn';
    // Surefire downloads its test provider only when it first runs tests.
    const setup = [
      `${mvn} -B -q --fail-never dependency:go-offline`,
      `${mvn} -B -q --fail-never -Dmaven.test.failure.ignore test`,
    ];
    return { kind: 'maven', workdir, setup, test: `${mvn} -B --offline test`, steps: [] };
  });
}

export function gradleSuites(project: Project): Suite[] {
  const manifests = ['settings', 'build'].flatMap((name) => [`${name}.gradle`, `${name}.gradle.kts`]);
  return outermost(project.foldersWith(...manifests)).map((workdir) => {
    const gradle = project.has(workdir, 'gradlew') ? './gradlew' : 'gradle';
    const setup = [`${gradle} --no-daemon --continue test || true`];
    return { kind: 'gradle', workdir, setup, test: `${gradle} --no-daemon --offline cleanTest test`, steps: [] };
  });
}

/** The modules of a Maven or Gradle build are built together, so they are one suite. */
function outermost(folders: string[]): string[] {
  return folders.filter((folder) => !ancestors(folder).some((above) => folders.includes(above)));
}
