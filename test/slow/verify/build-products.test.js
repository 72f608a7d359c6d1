// The unpatched code is compiled once, and what is kept of that never hides a patch or carries a test's leftovers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import {
  edit,
  expect,
  FIX,
  folder,
  project,
  put,
  REPOSITORY,
  repository,
  run,
  shell,
  write,
} from '../../support/harness.js';
import { languageProject, RUNNERS } from '../../support/languages.js';

const outputsOf = (done) => done.events().flatMap(({ type, output }) => (type === 'tests' && output ? [output] : []));
/** For each run, whether it printed the line. */
const printing = (done, line) => outputsOf(done).map((output) => line.test(output));

function assertOnce(done, line) {
  const [first, ...later] = printing(done, line);
  assert.ok(first && later.length >= 2 && !later.includes(true), outputsOf(done).join('\n----\n'));
}

function assertRefused(done, broken) {
  assert.match(done.result.verdict, /^(not-fixed|rejected)$/, done.result.reason);
  assert.match(done.asked.at(-1).raw, broken);
}

const crate = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const RUST = {
  '.gitignore': 'target\nCargo.lock\n',
  'Cargo.toml': crate('calc', '[dependencies]\nunit = { path = "unit" }\nlimit = { path = "limit" }\n'),
  'unit/Cargo.toml': crate('unit'),
  'unit/src/lib.rs': 'pub const ONE: i32 = 1;\n',
  // It does not declare the file that it reads.
  'limit/Cargo.toml': crate('limit'),
  'limit/build.rs': `fn main() { println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=LIMIT={}", std::fs::read_to_string("limit.txt").unwrap()); }\n`,
  'limit/limit.txt': '7',
  'limit/src/lib.rs': 'pub const LIMIT: &str = env!("LIMIT");\n',
  'src/lib.rs': 'pub fn next(n: i32) -> i32 { n - unit::ONE }\n',
  'tests/all.rs': `#[test] fn counts_up() { assert_eq!(calc::next(1), 2); }
#[test] fn keeps_the_limit() { assert_eq!(limit::LIMIT, "7"); }
#[test] fn starts_clean() { for folder in ["target/debug", "target/tmp"] { std::fs::File::create_new(format!("{folder}/left")).unwrap(); } }\n`,
};
const CARGO = { test: 'cargo test --offline' };
const COUNT_UP = edit('src/lib.rs', 'n -', 'n +');

test('Cargo compiles what the patch leaves alone once, and keeps no leftover', async () => {
  const done = await run({ dir: repository(RUST), task: CARGO, turns: [COUNT_UP] });
  expect(done, 'fixed');
  assertOnce(done, /Compiling unit/);
});

for (const isBuilt of [false, true]) {
  test(`an input that a build script does not declare counts${isBuilt ? ", with the user's own build" : ''}`, async () => {
    const dir = repository(RUST);
    if (isBuilt) execFileSync('cargo', ['test', '--offline', '--no-run', '--quiet'], { cwd: dir });
    const done = await run({ dir, task: CARGO, turns: [[COUNT_UP, put('limit/limit.txt', '8')]] });
    assertRefused(done, /keeps_the_limit/);
  });
}

test('a source from the future, or a link to an old one, is compiled anew', async () => {
  const dir = repository({ ...RUST, 'unit/src/other.rs': 'pub const ONE: i32 = 2;\n' });
  fs.utimesSync(path.join(dir, 'src/lib.rs'), 4e9, 4e9);
  const task = { ...CARGO, permissions: { mode: 'bypass' } };
  const done = await run({ dir, task, turns: [[COUNT_UP, shell('ln -sf other.rs unit/src/lib.rs')]] });
  assertRefused(done, /left: 3/);
});

test("nothing that is built in the model's copy reaches a run", async () => {
  const build = 'cp -p src/lib.rs /tmp; sed -i "s/n -/n +/" src/lib.rs; cargo test --offline; cp -p /tmp/lib.rs src';
  const task = { ...CARGO, permissions: { mode: 'bypass' } };
  const turns = [[shell(build), edit('unit/src/lib.rs', '1;', '1; // One.')]];
  const done = await run({ dir: repository(RUST), task, turns });
  assert.match(done.asked[1].raw, /test counts_up \.\.\. ok/);
  assertRefused(done, /Still red[^]*counts_up/);
});

test("Go compiles the standard library once, and its cache holds no test's result", async () => {
  const dir = repository({
    'go.mod': 'module calc\n\ngo 1.21\n',
    'calc.go': 'package calc\n\nconst Two = 3\n',
    'calc_test.go': 'package calc\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) { if Two != 2 { t.Fail() } }\n',
    'other/other_test.go': 'package other\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n',
  });
  const task = { test: 'go build -v testing && go test .', checks: ['go test ./other'] };
  const home = folder();
  const done = await run({
    dir,
    task: { ...task, checks: undefined },
    env: { HOME: home },
    turns: [edit('calc.go', '3', '2')],
  });
  expect(done, 'fixed');
  assertOnce(done, /^runtime$/m);

  const checked = await run({ dir, task, turns: [edit('calc.go', '3', '2')] });
  expect(checked, 'fixed');
  const checks = checked.events().filter(({ purpose }) => purpose === 'check');
  assert.deepEqual(
    checks.map(({ output }) => /^ok .*\ds$/m.test(output)),
    [true, true],
  );
});

const CGO = { 'go.mod': 'module calc\n', 'calc.go': 'package calc\n\nimport "C"\n' };

test('a task with no Go is not stopped by the cgo elsewhere in its repository', async () => {
  const task = { env: { PATH: '/usr/bin:/bin' }, test: `${process.execPath} --test` };
  expect(await run({ dir: project(CGO), task, turns: [FIX] }), 'fixed');
});

test("with no sandbox, the user's Go cache is left alone", async () => {
  const GOCACHE = write(folder(), { '00/entry-d': '' });
  expect(await run({ dir: project(CGO), task: { sandbox: 'none' }, env: { GOCACHE }, turns: [FIX] }), 'fixed');
  assert.deepEqual(fs.readdirSync(GOCACHE, { recursive: true }), ['00', '00/entry-d']);
});

const C = {
  '.gitignore': 'build\n',
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(calc C)\nenable_testing()\ninclude_directories(include)
foreach(name next limit)\n  add_executable(\${name} tests/\${name}.c src/\${name}.c)\n  add_test(NAME \${name} COMMAND \${name})\nendforeach()
add_test(NAME clean COMMAND mkdir left)\n`,
  'include/limit.h': '#define LIMIT 7\n',
  'src/limit.c': '#include "limit.h"\nint limit(void) { return LIMIT; }\n',
  'src/next.c': 'int next(int n) { return n - 1; }\n',
  'tests/limit.c': 'int limit(void);\nint main(void) { return limit() != 7; }\n',
  'tests/next.c': 'int next(int);\nint main(void) { return next(1) != 2; }\n',
};

for (const generator of ['Unix Makefiles', 'Ninja']) {
  test(`CMake keeps its objects with ${generator}, unless a new header may hide an old one`, async () => {
    const task = { test: `cmake -B build -G '${generator}' && cmake --build build && ctest --test-dir build` };
    const fix = edit('src/next.c', 'n -', 'n +');
    const done = await run({ dir: repository(C), task, turns: [fix] });
    expect(done, 'fixed');
    assertOnce(done, /Building C object.*src\/limit/);
    const hidden = await run({ dir: repository(C), task, turns: [[fix, put('src/limit.h', '#define LIMIT 8\n')]] });
    assertRefused(hidden, /Still red[^]*limit/);
  });
}

test('CMake compiles again after an edit of data that the assembler takes in', async () => {
  const limit = `__asm__(".data\\nDIGIT: .incbin \\"../limit.txt\\"\\n.text");
extern const char DIGIT;\nint limit(void) { return DIGIT - '0'; }\n`;
  const dir = repository({ ...C, 'src/limit.c': limit, 'limit.txt': '7' });
  const task = { test: 'cmake -B build -G Ninja && cmake --build build && ctest --test-dir build' };
  const done = await run({ dir, task, turns: [[edit('src/next.c', 'n -', 'n +'), put('limit.txt', '8')]] });
  assertRefused(done, /Now passing: next[^]*Still red[^]*limit|Still red[^]*FAIL limit/);
});

test('Maven compiles a module again when a constant that it copied from another changes', async () => {
  const { dir } = languageProject('maven');
  const { 'pom.xml': pom, ...sources } = RUNNERS.maven.files;
  const part = (name, more = '') =>
    `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId>${more}
<parent><groupId>test.example</groupId><artifactId>calc</artifactId><version>1</version></parent></project>`;
  fs.rmSync(path.join(dir, 'src'), { recursive: true });
  write(dir, {
    'pom.xml': pom
      .replace(
        '<properties>',
        '<packaging>pom</packaging><modules><module>base</module><module>app</module></modules>$&',
      )
      // Only what is newer than its class is compiled then.
      .replace(
        '<version>3.13.0</version>',
        '$&<configuration><useIncrementalCompilation>false</useIncrementalCompilation></configuration>',
      ),
    'base/pom.xml': part('base'),
    'base/src/main/java/Base.java': 'public class Base { public static final int LIMIT = 7; }\n',
    'app/pom.xml': part(
      'app',
      '<dependencies><dependency><groupId>test.example</groupId><artifactId>base</artifactId><version>1</version></dependency></dependencies>',
    ),
    'app/src/test/java/LimitTest.java':
      'class LimitTest { @org.junit.jupiter.api.Test void keepsTheLimit() { assert Base.LIMIT == 7; } }\n',
    ...Object.fromEntries(Object.entries(sources).map(([file, text]) => [`app/${file}`, text])),
  });
  const fix = edit(`app/${RUNNERS.maven.source}`, ...RUNNERS.maven.bug);
  const turns = [[fix, edit('base/src/main/java/Base.java', '7', '8')]];
  const done = await run({ dir, task: { test: RUNNERS.maven.test }, turns });
  assert.deepEqual(printing(done, /Compiling \d+ source/).slice(0, 2), [true, false]);
  assertRefused(done, /keepsTheLimit/);
});

const WITH_TSC = { PATH: `${process.env.PATH}:${path.join(REPOSITORY, 'node_modules/.bin')}` };

test("TypeScript's build info is kept, and hides no error", async () => {
  const files = {
    'tsconfig.json': JSON.stringify({ compilerOptions: { incremental: true, noEmit: true, types: [] } }),
    'one.ts': "export const one: number = '1';\n",
    'two.ts': "import { one } from './one';\nexport const two: number = one;\n",
  };
  const dir = repository(files);
  const task = { test: undefined, checks: ['ls; tsc'] };
  const done = await run({
    dir,
    task,
    env: WITH_TSC,
    turns: [edit('one.ts', 'number', 'string'), edit('two.ts', 'number', 'string')],
  });
  expect(done, 'fixed');
  assert.match(done.asked[1].raw, /two\.ts/);
  const checks = done.events().filter(({ purpose }) => purpose === 'check');
  assert.deepEqual(
    checks.map(({ output }) => output.includes('tsbuildinfo')),
    [false, true, true],
  );
});

test('products with which the tests do not start are given up', async () => {
  const task = { test: 'if test -e a.tsbuildinfo; then exit 1; fi; touch a.tsbuildinfo; node --test' };
  expect(await run({ dir: project(), task, turns: [FIX] }), 'fixed');
});

test('`tsc -b` looks again at a file that is imported and not included', async () => {
  const compilerOptions = { noEmit: true, incremental: true, lib: ['es5'], types: [], skipLibCheck: true };
  const dir = project({
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['app'] }),
    'app/main.ts': "import { limit } from '../shared';\nexport const most: number = limit;\n",
    'shared.ts': 'export const limit = 7;\n',
  });
  const done = await run({
    dir,
    env: WITH_TSC,
    task: { checks: ['tsc -b'] },
    turns: [[FIX, edit('shared.ts', '7', "'7'")]],
  });
  assertRefused(done, /TS2322/);
});
