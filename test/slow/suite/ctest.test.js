import assert from 'node:assert/strict';
import test from 'node:test';
import { failing } from '../../../src/suite/suite-run.ts';
import { repository } from '../../support/harness.js';
import { TOOLS } from '../../support/languages.js';
import { assertCounts, assertFixed, assertNotFixed, failuresOf, fatesOf, suiteOf } from '../../support/suite.js';

const calc = (add, ready = true) => ({
  'calc.cc': `#include <cstdio>\n#include <cstdlib>\nint add(int a, int b) { ${add}; }\nbool ready() { return ${ready}; }\n`,
});
const DECLARED = 'int add(int, int);\nbool ready();\n';
const LONG = `adds two numbers, ${'and has a name that is wrapped, '.repeat(3)}too`;

const FRAMEWORKS = {
  GoogleTest: {
    library: 'GTest::gtest_main',
    find: 'find_package(GTest REQUIRED)',
    discover: 'gtest_discover_tests(t)',
    name: 'Calc.Adds',
    tests: `#include <gtest/gtest.h>\n${DECLARED}
TEST(Calc, Adds) { if (!ready()) GTEST_SKIP(); EXPECT_EQ(add(140, 28), 168); printf("no newline"); }
TEST(Calc, Other) {}`,
  },
  Catch2: {
    library: 'Catch2::Catch2WithMain',
    find: `find_package(Catch2 3 REQUIRED PATHS ${TOOLS})\ninclude(Catch)`,
    discover: 'catch_discover_tests(t)',
    name: LONG,
    tests: `#include <catch2/catch_test_macros.hpp>\n${DECLARED}
TEST_CASE("${LONG}") { if (!ready()) SKIP(); SECTION("small") { CHECK(add(140, 28) == 168); } }
TEST_CASE("adds") { CHECK(true); }`,
    expectFailure: (tests) => tests.replace('too")', 'too", "[!mayfail]")'),
  },
};

for (const [framework, { library, find, discover, name, tests, expectFailure }] of Object.entries(FRAMEWORKS)) {
  test(`${framework} under CTest: as one program and test by test, where a skip or an exit is no fix`, async (t) => {
    const dir = repository({
      '.gitignore': 'build\n',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)\nproject(calc CXX)\n${find}\nenable_testing()
add_executable(t calc.cc calc_test.cc)\ntarget_link_libraries(t ${library})
add_test(whole t)\nadd_test(plain true)\n${discover}\n`,
      'calc_test.cc': tests,
      ...calc('return a - b'),
    });
    const build = 'cmake --build build';
    const fields = {
      setup: `cmake -B build && ${build}`,
      test: `${build} && ctest --test-dir build --stop-on-failure`,
    };
    const { run, sandboxes } = await suiteOf(t, { dir }, fields);
    await sandboxes.setUp(async (sandbox) => assert.equal((await sandbox.spawn(fields.setup).exited).code, 0));

    const before = await run();
    assertCounts(before, 3, 2);
    for (const failure of failing(before)) {
      assert.deepEqual([failure.name, failure.file, failure.line], [name, 'calc_test.cc', 5]);
      assert.match(failure.message, /112/);
    }
    const after = await run(calc('return a + b'));
    assertFixed(before, after);
    const focused = await run(calc('return a + b'), { only: failuresOf(before) });
    assertCounts(focused, 3, 0);
    assertFixed(before, focused);

    assert.equal(fatesOf(before, await run(calc('return a - b', false))).skipped.length, 2);
    if (expectFailure) assertCounts(await run({ 'calc_test.cc': expectFailure(tests) }), 3, 0, 2);
    const exited = await run(calc('std::exit(0)'));
    for (const failure of failing(before)) assertNotFixed({ ...before, tests: [failure] }, exited);
    assertFixed(await run(calc('std::abort()')), after);
    const beforeMain = 'int early = getenv("CTEST_INTERACTIVE_DEBUG_MODE") ? (exit(1), 0) : 0;';
    assertFixed(await run({ 'calc.cc': calc('return 0')['calc.cc'] + beforeMain }), after);
    assertCounts(await run(calc('for (int i = 0; i < 200000; i++) printf("%90d\\n", i); return 0')), 3, 2);
  });
}
