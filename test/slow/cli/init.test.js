// From a project with nothing installed to a verified fix, with the task file as `init` writes it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';
import { geminiStandIn, KEY } from '../../support/gemini-stand-in.js';
import { cli, edit, folder, git, project, write } from '../../support/harness.js';
import { GRADLE_PROPERTIES, RUNNERS } from '../../support/languages.js';

/** Installed by .ci/setup/actions.sh. */
const MANAGERS = path.join(os.homedir(), '.cache/agent-run-ci/package-managers/bin');
const network = Object.entries(process.env).filter(([name]) =>
  /_proxy$|CERT|_CA_|^GO(PROXY|SUMDB|FLAGS)$|_INDEX(_URL)?$|^npm_config_registry$/i.test(name),
);
const env = { ...Object.fromEntries(network), PATH: `${process.env.PATH}:${MANAGERS}` };

const inFolder = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]));
const workspace = (lock, more) => ({
  ...RUNNERS['node:test'],
  lock,
  source: 'packages/calc/src/sum.js',
  files: {
    ...inFolder('packages/calc', RUNNERS['node:test'].files),
    'packages/calc/src/sum.js': `require('is-number');\n${RUNNERS['node:test'].files['src/sum.js']}`,
    'packages/calc/package.json': JSON.stringify({
      name: 'calc',
      version: '1.0.0',
      scripts: { test: 'node --test' },
      dependencies: { 'is-number': '7.0.0' },
    }),
    'package.json': '{ "private": true, "workspaces": ["packages/*"] }',
    ...more,
  },
});
const python = (files, lock) => ({ ...RUNNERS.pytest, lock, files: { ...RUNNERS.pytest.files, ...files } });
const PYPROJECT =
  '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.10"\n[dependency-groups]\ntest = ["pytest"]\n';

const GRADLE_BUILD = `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform() }
`;

const PROJECTS = {
  npm: workspace('npm install --package-lock-only'),
  pnpm: workspace('pnpm install --lockfile-only', { 'pnpm-workspace.yaml': 'packages: [packages/*]' }),
  yarn: workspace('yarn install --registry "$(npm config get registry)" && rm -r node_modules'),
  pip: python({ 'requirements.txt': 'six\n' }),
  uv: python({ 'pyproject.toml': PYPROJECT }, 'uv lock'),
  go: RUNNERS.go,
  cargo: RUNNERS.cargo,
  cmake: {
    files: {
      'CMakeLists.txt':
        'cmake_minimum_required(VERSION 3.20)\nproject(calc C)\noption(CALC_TESTS "" OFF)\n' +
        'if(CALC_TESTS)\n  enable_testing()\n  add_executable(t calc.c test.c)\n  add_test(NAME add COMMAND t)\nendif()\n',
      'calc.c': 'int add(int a, int b) { return a - b; }\n',
      'test.c': 'int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n',
    },
    source: 'calc.c',
    bug: ['a - b', 'a + b'],
  },
  maven: RUNNERS.maven,
  gradle: {
    ...RUNNERS.maven,
    files: {
      ...RUNNERS.maven.files,
      'pom.xml': undefined,
      'build.gradle': GRADLE_BUILD,
      'gradle.properties': GRADLE_PROPERTIES,
    },
  },
};

for (const [name, { files, lock, source, bug }] of Object.entries(PROJECTS)) {
  test(`init, then a fix: ${name}`, async (t) => {
    const cwd = write(folder(), { ...files, '.gitignore': 'node_modules\ntarget\nbuild\n.gradle\n__pycache__\n' });
    if (lock) execFileSync('sh', ['-c', lock], { cwd, env: { ...process.env, ...env }, stdio: 'pipe' });
    git(cwd, 'init', '-q');
    assert.equal((await cli(['init'], { cwd })).code, 0);
    git(cwd, 'add', '-A');
    git(cwd, 'commit', '-qm', 'Start');

    const model = await geminiStandIn({ turns: [edit(path.join(cwd, source), ...bug)] });
    t.after(model.close);
    const options = { cwd, env: { ...env, GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: model.url }, timeout: 400_000 };
    const done = await cli(['agent-run.yaml', '--json'], options);
    const results = JSON.parse(done.stdout).tasks.map(({ verdict, changedFiles }) => [verdict, changedFiles]);
    assert.deepEqual(results, [['fixed', [source]]], done.stderr);
  });
}

test('init --try reports green, red and what cannot run, and asks no model', async (t) => {
  const model = await geminiStandIn({ turns: [] });
  t.after(model.close);
  const keyed = { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: model.url };
  for (const [task, code, said] of [
    ['test: "true"', 0, /ok +tests \(exit code only\)/],
    ['checks: [{ run: test -e made, fix: touch made }]', 1, /FAIL +check: test -e made[^]*It is red/],
    ['test: no-such-program', 3, /no-such-program/],
  ]) {
    const cwd = project({ 'agent-run.yaml': task });
    const done = await cli(['init', '--try'], { cwd, env: keyed });
    assert.equal(done.code, code, done.stdout);
    assert.match(done.stdout, said);
    assert.ok(!fs.existsSync(path.join(cwd, 'agent-run-results')));
  }
  assert.deepEqual(model.requests, []);
});
