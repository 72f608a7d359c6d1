// Real toolchains, with nothing configured. Packages are fetched on the host or by `setup`; the tests run offline.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { runCommand } from '../../../src/sandbox/run-command.ts';
import { folder, repository, sandboxesOf, sh } from '../../support/sandbox.js';

const host = (cwd, script) => execFileSync('bash', ['-ec', script], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
const json = JSON.stringify;

/** `command` must print the word in `source`: first the original one, and then the one of an edit in the copy. */
async function expectEditSeen(t, dir, { source, command, setup, sandbox, env }) {
  const fields = { sandbox, setup };
  const sandboxes = await sandboxesOf(t, dir, { fields, env: { ...process.env, ...env } });
  if (setup) await sandboxes.setUp((each) => sh(each, setup));
  const copy = await sandboxes.open();
  assert.match(await sh(copy, command), /before/);
  await copy.write(source, String(await copy.read(source)).replace('before', 'after!!'));
  assert.match(await sh(copy, command), /after!!/);
  assert.match(fs.readFileSync(`${dir}/${source}`, 'utf8'), /before/);
  return copy;
}

const workspace = (version) => ({
  'package.json': json({ private: true, workspaces: ['packages/*'] }),
  'pnpm-workspace.yaml': 'packages: [packages/*]\n',
  'packages/lib/package.json': json({ name: 'lib', version: '1.0.0', dependencies: { 'is-number': '7.0.0' } }),
  'packages/lib/index.js': "require('is-number');\nmodule.exports = 'before';\n",
  'packages/app/package.json': json({ name: 'app', scripts: { test: 'node main.js' }, dependencies: { lib: version } }),
  'packages/app/main.js': "console.log(require('lib'));\n",
});
const source = 'packages/lib/index.js';

test('npm workspaces', async (t) => {
  const [dir, command] = [repository(workspace('*')), 'npm test -w app'];
  await expectEditSeen(t, dir, { source, command, setup: 'npm install' });
  assert.ok(!fs.existsSync(`${dir}/node_modules`));
  host(dir, 'npm install');
  for (const sandbox of ['bubblewrap', 'none']) await expectEditSeen(t, dir, { source, command, sandbox });
});

test('pnpm workspaces', async (t) => {
  const prefix = folder();
  host(prefix, `npm install --global --prefix ${prefix} pnpm@10`);
  const [dir, env] = [repository(workspace('workspace:*')), { PATH: `${prefix}/bin:${process.env.PATH}` }];
  const command = 'pnpm --filter app test';
  await expectEditSeen(t, dir, { source, command, env, setup: 'pnpm install' });
  host(dir, `${prefix}/bin/pnpm install --store-dir ${folder()}`);
  for (const sandbox of ['bubblewrap', 'none']) await expectEditSeen(t, dir, { source, command, env, sandbox });
});

const PYTHON = {
  'pyproject.toml': `[project]\nname = "app"\nversion = "1"\nscripts = { app = "app:main" }\n[tool.setuptools]\npackage-dir = { app = "code/app" }\n`,
  'code/app/__init__.py': "def main():\n    print('before')\n",
};

test('a virtualenv with an editable install, in the project or elsewhere', async (t) => {
  const [dir, source] = [repository(PYTHON), 'code/app/__init__.py'];
  for (const venv of [`${folder()}/venv`, `${dir}/.venv`]) {
    host(dir, `python3 -m venv ${venv}; ${venv}/bin/pip install -q -e .`);
    const env = { PATH: `${venv}/bin:${process.env.PATH}` };
    for (const sandbox of ['bubblewrap', 'none'])
      await expectEditSeen(t, dir, { source, command: 'app', env, sandbox });
  }
});

test("setup installs into pyenv's Python, and the host's stays as it was", async (t) => {
  const dir = repository(PYTHON);
  const command = 'python3 -c "import app; app.main()"';
  const copy = await expectEditSeen(t, dir, { source: 'code/app/__init__.py', command, setup: 'pip install -q -e .' });
  assert.match(await sh(copy, 'command -v python3'), /pyenv\/shims/);
  assert.throws(() => host(dir, command), /No module named 'app'/);
});

test('Go, with its module cache', async (t) => {
  const dir = repository({
    'go.mod': 'module example.invalid/app\n\ngo 1.21\n\nrequire github.com/google/uuid v1.6.0\n',
    'main.go':
      'package main\n\nimport "github.com/google/uuid"\n\nfunc main() { println("before", uuid.Nil.String()) }\n',
  });
  host(dir, 'go mod tidy; go run .');
  await expectEditSeen(t, dir, { source: 'main.go', command: 'go run .' });
  const env = { GOMODCACHE: folder() };
  await expectEditSeen(t, dir, { source: 'main.go', command: 'go run .', env, setup: 'go mod download' });
  assert.deepEqual(fs.readdirSync(env.GOMODCACHE), []);
});

test('Cargo, with its registry and an earlier build', async (t) => {
  const dir = repository({
    'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
    'src/main.rs': 'fn main() { println!("before {}", itoa::Buffer::new().format(1)); }\n',
  });
  host(dir, 'cargo build -q');
  for (const sandbox of ['bubblewrap', 'none']) {
    await expectEditSeen(t, dir, { source: 'src/main.rs', command: 'cargo run -q', sandbox });
  }
});

test('Maven, with its local repository', async (t) => {
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const dir = repository({
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>test.example</groupId><artifactId>app</artifactId><version>1</version>
      <build><plugins>${plugin('resources', '3.3.1')}${plugin('compiler', '3.13.0')}</plugins></build></project>`,
    'src/main/java/App.java': 'class App { public static void main(String[] a) { System.out.println("before"); } }\n',
  });
  host(dir, 'mvn -B -q compile');
  const command = 'mvn -B -q compile && java -cp target/classes App';
  const copy = await expectEditSeen(t, dir, { source: 'src/main/java/App.java', command });
  assert.equal((await runCommand(copy, 'touch ~/.m2/repository/written')).code, 0);
  await sh(copy, `locks=~/.m2/repository/.locks; rm -rf $locks; mvn -B -q -o compile && test ! -e $locks`);
  await expectEditSeen(t, dir, { source: 'src/main/java/App.java', command, env: { HOME: folder() } });
});
