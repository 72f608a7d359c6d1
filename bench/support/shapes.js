// The shapes of real red CI. Each is a release of a public package with one line broken, and is built once.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { commit, write } from './projects.js';

const unpack = (file, dir) => execa({ cwd: dir })`tar -xzf ${file} --strip-components=1 --no-same-owner`;
const download = (url, file) => execa`curl --silent --show-error --fail --location --output ${file} ${url}`;

async function fromNpm(dir, release, tools) {
  // Beside the package's own manifest, npm would install all its development tools.
  if (tools.length > 0)
    await execa({ cwd: dir })`npm install --prefix . --ignore-scripts --no-audit --no-fund ${tools}`;
  const { stdout } = await execa({ cwd: dir })`npm pack --json --ignore-scripts --pack-destination .. ${release}`;
  await unpack(path.join('..', JSON.parse(stdout)[0].filename), dir);
  for (const name of ['dist', 'package-lock.json']) fs.rmSync(path.join(dir, name), { recursive: true, force: true });
}

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>commons-cli</groupId><artifactId>commons-cli</artifactId><version>1.5.0</version>
  <properties><maven.compiler.release>25</maven.compiler.release></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
  <build><plugins>${plugin('resources', '3.3.1')}${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build>
</project>
`;
const TSCONFIG = {
  compilerOptions: {
    strict: true,
    noEmit: true,
    target: 'es2020',
    module: 'esnext',
    moduleResolution: 'node',
    skipLibCheck: true,
  },
  include: ['src'],
};

const SLOW_TEST =
  "require('node:test')('an integration test', () => new Promise((done) => setTimeout(done, 60_000)));\n";
const FORMAT = 'node_modules/.bin/prettier --check src';

/** `fault` is a file, a piece of it, and what that becomes. Only `isLong` ones take `--long-rounds`. */
export const SHAPES = {
  'slow-suite': {
    title: 'A 60 s suite',
    isLong: true,
    test: 'node --test test/index.test.js test/slow.test.js',
    fault: ['index.js', 'const type = index !== -1', 'const type = index === -1'],
    async make(dir) {
      await fromNpm(dir, 'fast-content-type-parse@3.0.0', []);
      write(dir, { 'test/slow.test.js': SLOW_TEST });
    },
    report: 'node --test --test-reporter=junit test/index.test.js',
  },
  go: {
    title: 'A cold Go build',
    isLong: true,
    // That test cannot pass as root.
    test: 'go test -skip TestFailGenFish ./...',
    fault: ['args.go', 'if len(args) < n {', 'if len(args) > n {'],
    async make(dir) {
      const { stdout } = await execa({ cwd: dir })`go mod download -json github.com/spf13/cobra@v1.8.1`;
      await execa`cp -r --no-preserve=mode ${JSON.parse(stdout).Dir}/. ${dir}`;
      await execa({ cwd: dir })`go mod download`;
    },
  },
  cargo: {
    title: 'A cold Cargo build',
    isLong: true,
    test: 'cargo test --offline',
    fault: ['src/duration.rs', '(n.mul(3600)?, 0)', '(n.mul(360)?, 0)'],
    async make(dir) {
      await download('https://static.crates.io/crates/humantime/humantime-2.1.0.crate', `${dir}.crate`);
      await unpack(`${dir}.crate`, dir);
      await execa({ cwd: dir })`cargo fetch`;
    },
  },
  maven: {
    title: 'A Maven build',
    isLong: true,
    test: 'mvn -B -o test',
    fault: ['src/main/java/org/apache/commons/cli/Util.java', 'length > 1 &&', 'length > 100 &&'],
    async make(dir) {
      write(dir, { 'pom.xml': POM });
      for (const [kind, folder, files] of [
        ['sources', 'main/java', '*.java'],
        ['test-sources', 'test/java', '*.java'],
        ['test-sources', 'test/resources', '*.file'],
      ]) {
        await execa({
          cwd: dir,
        })`mvn -B -q dependency:copy -Dartifact=commons-cli:commons-cli:1.5.0:jar:${kind} -DoutputDirectory=target`;
        fs.mkdirSync(path.join(dir, 'src', folder), { recursive: true });
        await execa({ cwd: dir })`unzip -q target/commons-cli-1.5.0-${kind}.jar ${files} -d src/${folder}`;
      }
      await execa({ cwd: dir })`mvn -B -q test`;
      fs.rmSync(path.join(dir, 'target'), { recursive: true });
    },
  },
  types: {
    title: 'A type error',
    test: 'node_modules/.bin/tsc',
    task: { checks: ['node_modules/.bin/tsc'] },
    fault: ['src/core/scope.ts', 'currentScope = scope.parent_', 'currentScope = scope.parent'],
    async make(dir) {
      await fromNpm(dir, 'immer@10.1.1', ['typescript@5.3.3', '@types/node@20.11.0']);
      write(dir, { 'tsconfig.json': JSON.stringify(TSCONFIG) });
    },
  },
  formatting: {
    title: 'A formatting failure',
    test: FORMAT,
    fix: FORMAT.replace('check', 'write'),
    task: { checks: [{ run: FORMAT, fix: FORMAT.replace('check', 'write') }] },
    fault: ['src/core/scope.ts', 'currentScope = scope.parent_', 'currentScope=scope.parent_'],
    async make(dir) {
      await fromNpm(dir, 'immer@10.1.1', ['prettier@3.3.3']);
      await execa({ cwd: dir })`node_modules/.bin/prettier --write src`;
    },
  },
};

/** Builds a shape in `<cases>/<id>`, unless it is there already. Its packages stay in the user's own caches. */
export async function shapedBug(id, cases) {
  const { make, fault, report, ...shape } = SHAPES[id];
  const [project, [file, good, bad]] = [path.join(cases, id), fault];
  const [fixed, failed] = [`${project}.fixed`, `${project}.xml`];
  const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
  if (!fs.existsSync(path.join(project, '.git'))) {
    fs.rmSync(project, { recursive: true, force: true });
    fs.mkdirSync(project, { recursive: true });
    await make(project);
    fs.copyFileSync(path.join(project, file), fixed);
    write(project, { [file]: read(fixed).replace(good, bad), '.gitignore': 'node_modules\ntarget\n' });
    if (report) await execa({ cwd: project, shell: true, reject: false, stdout: { file: failed } })(report);
    await commit(project);
  }
  const files = [{ path: file, broken: read(project, file), fixed: read(fixed) }];
  return { ...shape, id, project, files, failed: report && failed, isShaped: true };
}
