// For each test runner, a small project with one bug: `sum` skips its first item, so one of two tests fails.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** What .ci/setup/test-runners.sh installs. */
export const TOOLS = '/usr/local/test-runners';
export const WITH_TOOLS = { ...process.env, PATH: `${process.env.PATH}:${TOOLS}/bin:${TOOLS}/python/bin` };
const DOWNLOADS = path.join(os.tmpdir(), 'agent-run-test-downloads');
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agent-run-languages-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

const SUM_JS = `function sum(items) {
  let total = 0;
  for (let i = 1; i < items.length; i++) total += items[i];
  return total;
}
module.exports = { sum };
`;

function javascript(command, install, header, check) {
  const tests = `${header}
const { sum } = require('../src/sum.js');

${check('an empty list', 'sum([])', 0)}
${check('adds every item', 'sum([140, 25, 3])', 168)}
`;
  const manifest = JSON.stringify({ scripts: { test: command } });
  return {
    test: install ? `node_modules/.bin/${command}` : command,
    install,
    source: 'src/sum.js',
    testFile: 'test/sum.test.js',
    bug: ['i = 1', 'i = 0'],
    /** The source of one more test, for a file that starts with `header`. */
    check,
    header,
    files: { 'package.json': manifest, 'src/sum.js': SUM_JS, 'test/sum.test.js': tests },
  };
}

const ASSERT = "const assert = require('node:assert/strict');";
const asserting = (word) => (name, actual, expected) =>
  `${word}('${name}', () => assert.equal(${actual}, ${expected}));`;
const expecting = (name, actual, expected) => `test('${name}', () => expect(${actual}).toBe(${expected}));`;
const tapping = (name, actual, expected) => `test('${name}', (t) => { t.equal(${actual}, ${expected}); t.end(); });`;

const python = (test, tests) => ({
  test,
  source: 'calc.py',
  testFile: 'tests/test_calc.py',
  bug: ['items[1:]', 'items'],
  files: {
    'calc.py': 'def total(items):\n    return sum(items[1:])\n',
    'tests/__init__.py': '',
    'tests/test_calc.py': tests,
  },
});

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

/** Halves the time of a JVM that lives for seconds. */
const BRIEFLY = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
export const GRADLE_PROPERTIES = `org.gradle.jvmargs=${BRIEFLY}\n`;

export const RUNNERS = {
  'node:test': javascript(
    'node --test',
    undefined,
    `${ASSERT} const { test } = require('node:test');`,
    asserting('test'),
  ),
  mocha: javascript('mocha', 'mocha@12', ASSERT, asserting('it')),
  'mocha 5': javascript('mocha', 'mocha@5.2.0', ASSERT, asserting('it')),
  jest: javascript('jest', 'jest@30', '', expecting),
  vitest: javascript('vitest run --globals', 'vitest@4', '', expecting),
  tape: javascript("tape 'test/*.js'", 'tape@5', "const test = require('tape');", tapping),
  uvu: javascript(
    'uvu test',
    'uvu@0.5',
    `${ASSERT} const { test } = require('uvu');`,
    (...args) => `${asserting('test')(...args)} test.run();`,
  ),
  'tape 3': javascript("tape 'test/*.js'", 'tape@3.5.0', "const test = require('tape');", tapping),
  tap: javascript(
    'tap --disable-coverage --allow-empty-coverage',
    'tap@21',
    "const { test } = require('tap');",
    tapping,
  ),
  ava: javascript(
    'ava',
    'ava@6',
    "const test = require('ava');",
    (name, actual, expected) => `test('${name}', (t) => t.is(${actual}, ${expected}));`,
  ),
  playwright: javascript(
    'playwright test',
    '@playwright/test@1',
    "const { test, expect } = require('@playwright/test');",
    expecting,
  ),
  pytest: python(
    'python3 -m pytest',
    `from calc import total

def test_empty():
    assert total([]) == 0

def test_adds():
    assert total([140, 25, 3]) == 168
`,
  ),
  unittest: python(
    'python3 -m unittest',
    `import unittest
from calc import total

class TotalTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(total([]), 0)

    def test_adds(self):
        self.assertEqual(total([140, 25, 3]), 168)
`,
  ),
  go: {
    test: 'go test ./...',
    source: 'sum.go',
    testFile: 'sum_test.go',
    bug: ['i := 1', 'i := 0'],
    files: {
      'go.mod': 'module example.test/calc\n\ngo 1.21\n',
      'sum.go': `package calc

func Sum(items []int) int {
	total := 0
	for i := 1; i < len(items); i++ {
		total += items[i]
	}
	return total
}
`,
      'sum_test.go': `package calc

import "testing"

func TestEmpty(t *testing.T) {
	if got := Sum(nil); got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}

func TestAdds(t *testing.T) {
	if got := Sum([]int{140, 25, 3}); got != 168 {
		t.Errorf("got %d, want 168", got)
	}
}
`,
    },
  },
  cargo: {
    test: 'cargo test --offline',
    source: 'src/lib.rs',
    testFile: 'tests/sum.rs',
    bug: ['.skip(1)', ''],
    files: {
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'Cargo.lock': 'version = 3\n\n[[package]]\nname = "calc"\nversion = "0.1.0"\n',
      'src/lib.rs': 'pub fn sum(items: &[i32]) -> i32 {\n    items.iter().skip(1).sum()\n}\n',
      'tests/sum.rs': `#[test]
fn empty() {
    assert_eq!(calc::sum(&[]), 0);
}

#[test]
fn adds() {
    assert_eq!(calc::sum(&[140, 25, 3]), 168);
}
`,
    },
  },
  maven: {
    test: 'mvn -B -o test',
    source: 'src/main/java/calc/Sum.java',
    testFile: 'src/test/java/calc/SumTest.java',
    bug: ['i = 1', 'i = 0'],
    files: {
      '.mvn/jvm.config': BRIEFLY,
      'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>test.example</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.release>25</maven.compiler.release><argLine>${BRIEFLY}</argLine></properties>
  <dependencies>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>${plugin('resources', '3.3.1')}${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build>
</project>
`,
      'src/main/java/calc/Sum.java': `package calc;

public class Sum {
  public static int of(int... items) {
    int total = 0;
    for (int i = 1; i < items.length; i++) total += items[i];
    return total;
  }
}
`,
      'src/test/java/calc/SumTest.java': `package calc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.Test;

class SumTest {
  @Test void empty() { assertEquals(0, Sum.of()); }
  @Test void adds() { assertEquals(168, Sum.of(140, 25, 3)); }
}
`,
    },
  },
};

RUNNERS.nextest = { ...RUNNERS.cargo, test: 'cargo nextest run --offline' };

const { 'pom.xml': _pom, ...JAVA } = RUNNERS.maven.files;
RUNNERS.gradle = {
  ...RUNNERS.maven,
  test: `${TOOLS}/bin/gradle --offline test`,
  files: {
    ...JAVA,
    'gradle.properties': GRADLE_PROPERTIES,
    'settings.gradle': "rootProject.name = 'calc'\n",
    'build.gradle': `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform(); jvmArgs '${BRIEFLY}'.split(' ') }
`,
  },
};

function writeAll(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) continue;
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
}

/** Runs a download once on this machine, in a folder that appears only when it is whole. */
function downloaded(name, files, command, ...args) {
  const dir = path.join(DOWNLOADS, name.replace(/[/ ]/g, '-'));
  if (fs.existsSync(dir)) return dir;
  fs.mkdirSync(DOWNLOADS, { recursive: true });
  const draft = fs.mkdtempSync(`${dir}-`);
  writeAll(draft, files);
  execFileSync(command, args, { cwd: draft, stdio: 'pipe' });
  if (fs.existsSync(dir)) fs.rmSync(draft, { recursive: true });
  else fs.renameSync(draft, dir);
  return dir;
}

/**
 * A git repository for one of RUNNERS, with its dependencies. `files` add to it or replace its files, and `undefined`
 * leaves one out. The result has `dir`, the runner's fields, and the text of `source` as `broken` and as `working`.
 */
export function languageProject(runner, files = {}, install = RUNNERS[runner].install) {
  const fixture = { ...RUNNERS[runner], install };
  const dir = fs.mkdtempSync(path.join(scratch, 'p'));
  const all = { '.gitignore': 'node_modules\ntarget\n__pycache__\n.tap\nbuild\n.gradle\n', ...fixture.files, ...files };
  writeAll(dir, all);
  if (fixture.install) {
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund'];
    const from = downloaded(
      fixture.install,
      { 'package.json': '{}' },
      'npm',
      'install',
      ...flags,
      ...fixture.install.split(' '),
    );
    execFileSync('cp', ['-al', path.join(from, 'node_modules'), dir]);
  }
  if (runner === 'maven') downloaded('maven', fixture.files, 'mvn', '-B', '-q', 'test', '-Dmaven.test.failure.ignore');
  if (runner === 'gradle') {
    const working = { ...fixture.files, [fixture.source]: fixture.files[fixture.source].replace(...fixture.bug) };
    downloaded('gradle', working, `${TOOLS}/bin/gradle`, '--no-daemon', 'test');
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], { cwd: dir });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const broken = all[fixture.source];
  return { ...fixture, dir, broken, working: broken?.replace(...fixture.bug) };
}
