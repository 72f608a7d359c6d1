import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { openProject } from '../../src/ecosystems/project.ts';
import { findSuites } from '../../src/ecosystems/registry.ts';
import { taskFile } from '../../src/cli/init/task-file.ts';
import { branchOf } from '../../src/github/description.ts';
import { parseSchedule } from '../../src/github/schedule.ts';
import { UsageError } from '../../src/task/errors.ts';
import { loadTasks } from '../../src/task/load.ts';
import { cli, folder, project, read, write } from '../support/harness.js';

const WORKFLOW = '.github/workflows/agent-run.yml';
const manifest = (more) => JSON.stringify({ scripts: { test: 'jest' }, devDependencies: { jest: '30' }, ...more });

/** The tasks, after their file has been written and loaded again. */
async function tasksOf(files) {
  const cwd = write(folder(), files);
  write(cwd, { 'agent-run.yaml': taskFile(findSuites(await openProject(cwd))) });
  return loadTasks(['agent-run.yaml'], { cwd, env: {}, flags: {} });
}

async function detect(files) {
  const tasks = await tasksOf(files);
  return tasks.map(({ name, workdir, setup, test }) => `${name} in ${workdir}: ${[...setup, test].join('; ')}`);
}

const venv = (wanted) =>
  `python3 -m venv .venv; .venv/bin/python -m pip install ${wanted}; PATH="$PWD/.venv/bin:$PATH" python -m pytest`;
const workflowOf = (...steps) => JSON.stringify({ jobs: { ci: { steps } } });
const ci = (...commands) => ({ '.github/workflows/ci.yml': workflowOf(...commands.map((run) => ({ run }))) });
const JAVA_TEST = { 'app/src/test/java/ATest.java': '' };
const BOTH_BUILDS = { 'pom.xml': '', 'build.gradle': '', ...JAVA_TEST };
const PROJECTS = {
  'Maven alone, where Gradle builds the same code': [BOTH_BUILDS, /^tests in \.: mvn [^\n]*$/],
  'Gradle alone, where CI uses it': [{ ...BOTH_BUILDS, ...ci('gradle build') }, /^tests in \.: gradle [^\n]*$/],
  "Django's manage.py": [
    { 'requirements.txt': '', 'site/manage.py': '', 'site/app/tests.py': '' },
    /install -r requirements.txt; PATH=\S+ python site\/manage.py test site$/,
  ],
  'runtests.py, and extras in setup.py': [
    { 'setup.py': 'setup(extras_require={"docs": [], "tests": []})', 'runtests.py': '' },
    /install -e '.\[tests\]'; PATH=\S+ python runtests.py$/,
  ],
  "tox's packages and command": [
    {
      'tox.ini':
        '[tox]\nenvlist = lint, py-dj{5,6}\n[testenv]\ndeps =\n  dj5: Django<6\n  dj6: Django>=6\n  !old: pytz # why\n' +
        'commands =\n  coverage run -m django test \\\n    --settings=t.s {posargs}\n  coverage xml\n',
      'test_a.py': '',
    },
    /install 'Django<6' pytz; PATH=\S+ python -m django test --settings=t.s$/,
  ],
  "CI's packages and command, less its reports": [
    {
      'setup.py': '',
      'test_a.py': '',
      ...ci('pip install -U ".[all]" six', 'pytest --cov src --cov-report=xml -m "not slow" -n auto'),
    },
    /install -e '.\[all\]' six; PATH=\S+ python -m pytest -m "not slow"$/,
  ],
  'the build and the script that CI runs': [
    {
      'package.json': manifest({ scripts: { build: 'tsc', 'test:ci': 'jest' } }),
      ...ci('npm run build', 'npm run test:ci'),
    },
    /; npm run build && npm run test:ci$/,
  ],
  "CI's build, where it tests by another script": [
    {
      'package.json': manifest({ scripts: { build: 'tsc', test: 'jest', 'test:ci': 'jest --ci' } }),
      ...ci('npm run build', 'npm run test:ci'),
    },
    /; npm run build && npm test$/,
  ],
  Pipenv: [
    { Pipfile: '', 'Pipfile.lock': '', 'test_a.py': '' },
    /pipenv sync --dev --python python3; pipenv run python -m pytest$/,
  ],
  "the root's pretest, for a member": [
    {
      'package.json': manifest({ scripts: { pretest: 'tsc -b', test: 'npm test -ws' }, workspaces: ['a'] }),
      'a/package.json': manifest(),
    },
    /; \(cd \.\. && npm run pretest\) && npm test$/,
  ],
  "CI's build tags, and a module of tests": [
    {
      'go.mod': '',
      'a_test.go': '',
      'tests/go.mod': '',
      'tests/b_test.go': '',
      ...ci('go test -race -tags=a,b ./...'),
    },
    /^\S+ in \.: .* go test -tags=a,b \S+\n\S+ in tests: .* go test \S+$/,
  ],
  "CI's features": [
    { 'Cargo.toml': '[package]', 'src/lib.rs': '#[test]', ...ci('cargo test', 'cargo test --all-features') },
    /cargo test .* --all-features$/,
  ],
  'CMake, with the option that builds its tests': [
    {
      'CMakeLists.txt':
        'project(a)\noption(A_TESTS "" OFF)\noption(A_FUZZ_TESTS "" OFF)\nif(A_TESTS)\n add_subdirectory(test)\nendif()',
      'test/CMakeLists.txt': 'enable_testing()',
    },
    /^tests in \.: cmake -S . -B \S+ -DA_TESTS=ON; .* && ctest --test-dir build\/agent-run\/test /,
  ],
  'CMake alone, where Python only scripts its tests': [
    { 'CMakeLists.txt': 'project(a)\nenable_testing()', 'test/spec_tests.py': '' },
    /^tests in \.: cmake [^\n]*$/,
  ],
  'CMake without CTest': [
    { 'CMakeLists.txt': 'project(a)\nadd_executable(latest a.c)\nadd_executable(a_tests t.c)' },
    /--parallel 4 && "\$\(find \S+ -type f -name a_tests [^&]*$/,
  ],
  make: [{ Makefile: 'check: all\n\t./run' }, 'tests in .: make check'],
  npm: [{ 'package.json': `\ufeff${manifest()}`, 'package-lock.json': '' }, 'tests in .: npm ci; npm test'],
  'npm with no lockfile': [{ 'package.json': manifest() }, 'tests in .: npm install --no-package-lock; npm test'],
  'yarn 1': [{ 'package.json': manifest(), 'yarn.lock': '' }, 'tests in .: yarn install --frozen-lockfile; yarn test'],
  'yarn 4': [
    { 'package.json': manifest({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    'tests in .: yarn install --immutable; yarn test',
  ],
  'a pnpm workspace': [
    {
      'package.json': manifest({ scripts: { test: 'pnpm -r test' } }),
      'pnpm-lock.yaml': '',
      'pnpm-workspace.yaml': "packages: ['packages/*', '!packages/apart']",
      'packages/api/package.json': manifest(),
      'packages/apart/package.json': manifest(),
      'packages/untested/package.json': manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
      'packages/api/test/fixtures/broken/package.json': '{',
    },
    'apart in packages/apart: npm install --no-package-lock; npm test',
    'api in packages/api: cd ../.. && pnpm install --frozen-lockfile; pnpm test',
  ],
  'packages with the same folder name': [
    {
      'package.json': '{ "workspaces": ["./*/api/"] }',
      'package-lock.json': '',
      'a/api/package.json': manifest(),
      'b: #c/api/package.json': manifest(),
    },
    'a-api in a/api: cd ../.. && npm ci; npm test',
    'b-c-api in b: #c/api: cd ../.. && npm ci; npm test',
  ],
  'pytest with requirements': [
    { 'requirements.txt': '', 'tests/test_a.py': '' },
    `tests in .: ${venv('-r requirements.txt pytest')}`,
  ],
  'a Python package': [
    {
      'lib/pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntest = [\n"x"]\n[tool.x]\ndev = 1',
      'lib/a_test.py': '',
    },
    `lib in lib: ${venv("-e '.[test]' pytest")}`,
  ],
  uv: [
    { 'pyproject.toml': '[project]', 'uv.lock': '', 'test_a.py': '' },
    'tests in .: uv sync --frozen; uv run --no-sync python -m pytest',
  ],
  'Go beside Node': [
    { 'go.mod': '', 'a/a_test.go': '', 'tools/go.mod': '', 'package.json': manifest({ devDependencies: undefined }) },
    'tests-node in .: npm test',
    'tests-go in .: go mod download; go test ./...',
  ],
  'a Cargo workspace': [
    {
      'Cargo.toml': '[workspace]',
      'a/Cargo.toml': '[package]',
      'a/src/lib.rs': '#[test]',
      'b/Cargo.toml': '[package]',
      'b/src/lib.rs': '',
    },
    'a in a: cargo fetch; cargo test --offline --no-fail-fast',
  ],
  Maven: [
    { 'pom.xml': '', 'core/pom.xml': '', mvnw: '', ...JAVA_TEST },
    /^tests in \.: \.\/mvnw .*; \.\/mvnw -B --offline test$/,
  ],
  Gradle: [
    { 'settings.gradle.kts': '', 'app/build.gradle.kts': '', ...JAVA_TEST },
    /^tests in \.: gradle .*--offline test$/,
  ],
};

for (const [name, [files, ...expected]] of Object.entries(PROJECTS)) {
  test(`init detects ${name}`, async () => {
    const found = await detect(files);
    if (expected[0] instanceof RegExp) assert.match(found.join('\n'), expected[0]);
    else assert.deepEqual(found, expected);
  });
}

test('init turns the workspace off for a Go module that it does not list', async () => {
  const modules = { 'a/go.mod': '', 'a/a_test.go': '', 'b/go.mod': '', 'b/b_test.go': '' };
  const tasks = await tasksOf({ 'go.work': 'use (\n  ./a\n  // ./b\n)', ...modules });
  assert.deepEqual(
    tasks.map(({ env }) => env.GOWORK),
    [undefined, 'off'],
  );
});

test('init writes at the root a workflow of least privilege, and overwrites nothing', async () => {
  const dir = project();
  const done = await cli(['init', '--schedule', ' 5  4 * * mon-fri', '--action', 'acme/agent-run@v1'], {
    cwd: path.join(dir, 'src'),
  });
  assert.equal(done.code, 0, done.stderr);
  assert.match(read(dir, 'agent-run.yaml'), /schema=.*acme\/agent-run\/v1\/docs\/task\.schema\.json/);
  const { on, permissions, jobs } = parse(read(dir, WORKFLOW));
  assert.deepEqual(
    [on.schedule, permissions, jobs.repair.permissions],
    [[{ cron: '5 4 * * mon-fri' }], {}, { contents: 'read' }],
  );
  const onPulls = parse(read(dir, '.github/workflows/agent-run-pull-request.yml'));
  assert.deepEqual(
    [onPulls.on, onPulls.permissions, onPulls.jobs.repair.permissions, onPulls.concurrency['cancel-in-progress']],
    ['pull_request', {}, { contents: 'read' }, true],
  );
  assert.doesNotMatch(JSON.stringify([jobs.publish, onPulls.jobs.publish]), /checkout|secrets|"run"/);

  write(dir, { 'agent-run.yaml': 'test: mine\n', [WORKFLOW]: 'mine' });
  assert.match((await cli(['init'], { cwd: dir })).stdout, /^(Kept .*\n){3}$/);
  assert.deepEqual([read(dir, 'agent-run.yaml'), read(dir, WORKFLOW)], ['test: mine\n', 'mine']);
});

test("init's workflows pass the keys of the task file's models, and no other", async () => {
  const dir = project({ 'agent-run.yaml': 'test: "true"\nmodel: anthropic/a\nclassifier: openai/b\n' });
  assert.match((await cli(['init'], { cwd: dir })).stdout, /gh secret set ANTHROPIC_API_KEY/);
  for (const file of [WORKFLOW, '.github/workflows/agent-run-pull-request.yml']) {
    assert.deepEqual(read(dir, file).match(/\S+-key: .*/g), [
      'anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}',
      'openai-api-key: ${{ secrets.OPENAI_API_KEY }}',
    ]);
  }
});

test("init's workflows get the versions, packages and submodules that CI tests with", async () => {
  const dir = write(folder(), {
    ...BOTH_BUILDS,
    'test_a.py': '',
    '.gitmodules': '',
    '.github/workflows/ci.yml': `# SPDX-License-Identifier: MIT\njobs:
      test:
        strategy: { matrix: { python: [2.9, 2.10], include: [{ java: 7 }, { java: 99-ea }] } }
        steps:
          - with: { submodules: true, python-version: "\${{ matrix.python }}", java-version: "\${{ matrix.java }}" }
          - run: sudo apt-get -q install -y gettext
          - { run: pytest, env: { TZ: UTC, KEY: "\${{ secrets.KEY }}" } }`,
  });
  await cli(['init'], { cwd: dir });
  const [checkout, ...steps] = parse(read(dir, WORKFLOW)).jobs.repair.steps;
  assert.equal(checkout.with.submodules, 'recursive');
  assert.deepEqual(
    steps.slice(0, 3).map((step) => step.run ?? step.with),
    [
      'sudo apt-get update && sudo apt-get install -y gettext',
      { 'python-version': '2.10' },
      { distribution: 'temurin', 'java-version': '7' },
    ],
  );
  assert.deepEqual(parse(read(dir, 'agent-run.yaml')).tasks[0].env, { TZ: 'UTC' });
  assert.match(read(dir, 'agent-run.yaml'), /^# SPDX-License-Identifier: MIT\n/);
});

test("init pins a Java on which the project's Gradle runs", async () => {
  for (const [gradle, tested, pinned] of [
    ['8.10.1', '99', '21'],
    ['8.10.1', '11', '11'],
    ['9.1.0', '99', '99'],
    [undefined, '8', '17'],
  ]) {
    const dir = write(folder(), {
      'build.gradle': '',
      ...JAVA_TEST,
      ...(gradle && { 'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=gradle-${gradle}-bin.zip` }),
      '.github/workflows/ci.yml': workflowOf({ with: { 'java-version': tested } }, { run: 'gradle test' }),
    });
    assert.equal(findSuites(await openProject(dir))[0].steps[0].with['java-version'], pinned);
  }
});

test('init writes nothing when it finds no tests or gets a bad flag', async () => {
  const cwd = folder();
  for (const [args, message] of [
    [[], /Found no tests/],
    [['--action', 'x y'], /OWNER\/REPOSITORY@REF/],
  ]) {
    const done = await cli(['init', ...args], { cwd });
    assert.equal(done.code, 2);
    assert.match(done.stderr, message);
  }
  assert.deepEqual(fs.readdirSync(cwd), []);
});

test('a schedule is valid cron or refused', async () => {
  for (const good of ['*/15 0-6,22 1 JAN-mar *', '0 0 * * 6']) assert.equal(parseSchedule(good), good);
  for (const bad of [
    '@daily',
    '60 * * * *',
    '0 5-2 * * *',
    '0 0 0 * *',
    '0 0 * * x',
    'x 0 * * *',
    '* * * * *',
    "0 0 * * *'",
  ]) {
    assert.throws(() => parseSchedule(bad), UsageError, bad);
  }
  const field = fc.oneof(fc.constantFrom('*', '1', '2-3', '*/7'), fc.string({ maxLength: 3 }));
  const staysText = (fields) => {
    try {
      return /^[\w*,/ -]+$/.test(parseSchedule(fields.join(' ')));
    } catch (error) {
      return error instanceof UsageError;
    }
  };
  await fc.assert(fc.property(fc.tuple(field, field, field, field, field), staysText), { seed: 1, numRuns: 1000 });
});

test('each task name has a plain branch name of its own', async () => {
  const name = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 6 });
  const plainAndDistinct = (a, b) =>
    /^agent-run\/\w[\w-]*$/.test(branchOf(a)) && (a === b || branchOf(a) !== branchOf(b));
  await fc.assert(fc.property(name, name, plainAndDistinct), { seed: 1 });
});

const CHECKED = {
  'scripts, and the configuration of a tool that no script runs': [
    {
      'package.json': manifest({
        scripts: {
          lint: 'npm run lint:js',
          'lint:js': 'eslint src',
          format: 'prettier --write .',
          'format:check': 'prettier --check .',
          build: 'tsc',
        },
        devDependencies: { eslint: '9', prettier: '3', typescript: '5' },
      }),
      'tsconfig.json': '{}',
      'biome.json': '{}',
    },
    'npm run lint:js / npx eslint src --fix',
    'npm run format:check / npx prettier --write .',
    'npx tsc --noEmit',
  ],
  'no script that mends through another, and no question for a version': [
    {
      'package.json': manifest({
        scripts: {
          lint: 'run-s lint:js',
          'lint:js': 'npm run check -- --fix',
          check: 'eslint .',
          types: 'eslint --version',
        },
      }),
    },
    'npm run check',
  ],
  'a linter that is not known': [
    { 'package.json': manifest({ scripts: { lint: 'xo', 'lint:fix': 'xo --fix' } }) },
    'npm run lint / npm run lint:fix',
  ],
  "a workflow's commands before the usual ones": [
    {
      'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n',
      'test_a.py': '',
      '.github/workflows/ci.yml': workflowOf(
        { run: 'uvx ruff check --output-format=github src\npython -m black --check --diff src' },
        { run: 'mypy ${{ matrix.folder }}' },
        { run: 'flake8', 'working-directory': 'docs' },
      ),
      '.github/workflows/broken.yaml': '[',
    },
    '.venv/bin/ruff check src / .venv/bin/ruff check src --fix',
    '.venv/bin/black --check --diff src / .venv/bin/black src',
    '.venv/bin/mypy .',
  ],
  'only the tools that CI runs, where there is one': [
    {
      'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n[tool.black]\n',
      'tox.ini': '[testenv:lint]\ncommands = flake8 src {posargs}',
      '.pre-commit-config.yaml': 'repos:\n- repo: x\n  hooks:\n  - id: ruff\n  - id: mypy\n',
      'test_a.py': '',
      ...ci('pytest'),
    },
    '.venv/bin/ruff check --no-fix . / .venv/bin/ruff check . --fix',
    '.venv/bin/flake8 src --extend-exclude .venv',
  ],
  "a Makefile's recipes": [
    { 'go.mod': '', 'a_test.go': '', Makefile: 'lint:\n\tgo vet ./...\n\t@test -z "$$(gofmt -s -l .)"\n' },
    'go vet ./...',
    'gofmt -s -l . / gofmt -w -s .',
  ],
  Cargo: [
    {
      'Cargo.toml': '[package]',
      'src/lib.rs': '#[test]',
      '.github/workflows/ci.yml': workflowOf({ run: 'cargo fmt --all -- --check && cargo clippy -- -D warnings' }),
    },
    'cargo clippy -- -D warnings / cargo clippy --fix --allow-dirty --allow-no-vcs',
    'cargo fmt --all -- --check / cargo fmt --all',
  ],
};

for (const [name, [files, ...expected]] of Object.entries(CHECKED)) {
  test(`init finds checks: ${name}`, async () => {
    const [{ checks }] = await tasksOf(files);
    assert.deepEqual(
      checks.map((check) => Object.values(check).join(' / ')),
      expected,
    );
  });
}

test('init offers a weekly hunt for flaky tests, beside the nightly task', async () => {
  const cwd = project();
  assert.match((await cli(['init'], { cwd })).stdout, /init --flaky/);
  assert.equal((await cli(['init', '--flaky'], { cwd })).code, 0);
  const { on, jobs } = parse(read(cwd, '.github/workflows/agent-run-flaky.yml'));
  assert.match(parseSchedule(on.schedule[0].cron), / \* \* 0$/);
  const files = jobs.repair.steps.find(({ id }) => id === 'repair').with.tasks;
  const tasks = await loadTasks(files.trim().split('\n'), { cwd, env: {}, flags: {} });
  assert.deepEqual(Object.fromEntries(tasks.map(({ name, repeat }) => [name, repeat])), {
    tests: undefined,
    'tests-flaky': 20,
  });
});
