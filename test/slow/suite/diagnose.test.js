import assert from 'node:assert/strict';
import test from 'node:test';
import { languageProject } from '../../support/languages.js';
import { suiteOf } from '../../support/suite.js';

const DECLARED = { 'package.json': '{ "devDependencies": { "left-pad": "1" } }' };
const TESTS = 'test/sum.test.js';

for (const [name, files, command, expected] of [
  ['a missing program', {}, 'no-such-runner --all', /program is missing.*no-such-runner/],
  [
    'a missing program behind a script',
    { 'run.sh': 'no-such-runner' },
    'sh run.sh',
    /program is missing.*no-such-runner/,
  ],
  ['a runner that is not installed', {}, 'node node_modules/mocha/bin/mocha.js', /dependency mocha is not/],
  [
    'a declared dependency',
    { ...DECLARED, 'src/sum.js': "require('left-pad');" },
    undefined,
    /dependency left-pad is not/,
  ],
  [
    'a path inside a declared dependency',
    { ...DECLARED, 'src/sum.js': "require('left-pad/x');" },
    undefined,
    /left-pad/,
  ],
  [
    "a test's own import",
    { 'test/a.test.mjs': "import 'chai';", [TESTS]: undefined },
    undefined,
    /dependency chai is not/,
  ],
  ['a file with no tests', { [TESTS]: "require('node:assert'); require('node:test');" }, undefined, /^No test ran/],
  ['an empty file', { [TESTS]: '' }, undefined, /^No test ran/],
  ['no file', {}, 'cd src && node --test', /^No test ran/],
  ['a name that matches nothing', {}, 'node --test --test-name-pattern=nothing', /^No test ran/],
  ['a mistyped package', { ...DECLARED, 'src/sum.js': "require('left-pat');" }, undefined, undefined],
  ['a mistyped path', { 'src/sum.js': "require('./mth.js');" }, undefined, undefined],
  ['a source file that is gone', { 'src/sum.js': undefined }, undefined, undefined],
  [
    'a test that quotes the shell',
    { [TESTS]: "require('node:test')('a', () => { throw 'sh: x: command not found'; });" },
    undefined,
    undefined,
  ],
  ['a Java too new for Gradle', {}, "echo '> Unsupported class file major version 69'; false", /Set JAVA_HOME/],
  [
    'a Java too new for a plugin',
    {},
    "echo 'Failed to execute goal a:b: An API incompatibility'; false",
    /Set JAVA_HOME/,
  ],
  [
    'a linter too old for Go',
    {},
    "echo 'panic: file requires newer Go version go1.27 (application built with go1.26)'; false",
    /built with an older Go/,
  ],
  ['a script that gets past a missing program', {}, "sh -c 'optional-tool; exit 1'", undefined],
]) {
  test(`${name} is ${expected ? 'an error' : 'a failure to repair'}`, async (t) => {
    const { problem } = await suiteOf(t, languageProject('node:test', files), command && { test: command });
    if (expected) assert.match(await problem(), expected);
    else assert.equal(await problem(), undefined);
  });
}
