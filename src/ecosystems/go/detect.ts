import path from 'node:path';
import { callsAt } from '../ci.ts';
import { foldersAbove } from '../paths.ts';
import { owners, type Project, type Suite } from '../project.ts';
import { pin, type Toolchain } from '../toolchain.ts';

const GO: Toolchain = {
  input: 'go-version',
  files: ['.go-version'],
  command: ['go', 'version'],
  version: /\d+\.\d+/,
  otherwise: '1.27',
};

export function detect(project: Project): Suite[] {
  const modules = owners(project, project.foldersWith('go.mod'), /_test\.go$/);
  return modules.map((workdir) => suiteOf(project, workdir));
}

function suiteOf(project: Project, workdir: string): Suite {
  const calls = callsAt(project.ci, workdir, /^go test\b/);
  const tagsOf = (text: string): string => / --?tags[ =][\w,]+(?= |$)/.exec(text)?.[0] ?? '';
  // Tests that CI runs apart, under a tag, mostly need a server.
  const inCi = calls.find(({ text }) => !tagsOf(text)) ?? calls[0];
  return {
    kind: 'go',
    workdir,
    setup: ['go mod download'],
    test: `go test${tagsOf(inCi?.text ?? '')} ./...`,
    env: isOutsideWorkspace(project, workdir) ? { GOWORK: 'off' } : undefined,
    inCi,
    provide(program) {
      if (program !== 'golangci-lint') return { prefix: '' };
      return { prefix: '', step: { run: `GOTOOLCHAIN=auto go install ${golangciLint(project, workdir)}` } };
    },
    steps: [{ uses: 'actions/setup-go@v7', with: { ...pin(project, workdir, GO), cache: false } }],
  };
}

/** The version that CI lints with, since a later one finds other faults. Each major one reads only its own settings. */
function golangciLint(project: Project, folder: string): string {
  const jobs = project.ci.filter(({ actions }) => actions.some((name) => name.startsWith('golangci/')));
  const version = jobs.flatMap((job) => job.inputs('version')).find((value) => /^v\d+(\.\d+)+$/.test(value));
  const settings = project.read(folder, '.golangci.yml') + project.read(folder, '.golangci.yaml');
  const isFirst = version ? version.startsWith('v1.') : settings && !/^version:/m.test(settings);
  return `github.com/golangci/golangci-lint${isFirst ? '' : '/v2'}/cmd/golangci-lint@${version ?? 'latest'}`;
}

/** Go refuses a module below a go.work that does not list it. */
function isOutsideWorkspace(project: Project, module: string): boolean {
  const root = [module, ...foldersAbove(module)].find((folder) => project.has(folder, 'go.work'));
  if (!root) return false;
  const words =
    project
      .read(root, 'go.work')
      .replace(/\/\/.*|.*=>.*/g, '')
      .match(/[^\s"()]+/g) ?? [];
  return !words.some((word) => path.relative(path.join(root, word), module) === '');
}
