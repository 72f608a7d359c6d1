// Preloaded into every Node process of a test run. It listens to the runners' own events, so it needs no reporter
// flag and cannot clash with the project's. Old Node versions must parse all of these files.
const { env } = process;

// A process that a test file starts is part of that test.
if (env.AGENT_RUN_WATCH === 'test-files' && !env.NODE_TEST_CONTEXT) delete env.AGENT_RUN_WATCH;
// Worker threads preload this too, and cannot change folder. Asking node:worker_threads would slow every process.
if (env.AGENT_RUN_WATCH && !process.chdir.disabled) {
  require('./watch.cjs');
  for (const runner of [
    'node-test',
    'tape',
    'tap',
    'mocha',
    'jest',
    'vitest',
    'ava',
    'uvu',
    'playwright',
    'nx',
    'turbo',
    'wireit',
  ])
    require(`./${runner}.cjs`);
}
// `node --test` itself has no inspector, and only starts the processes that run the tests.
const mayTrace = env.AGENT_RUN_TRACE && !process.chdir.disabled && !process.execArgv.includes('--test');
if (mayTrace && require('fs').existsSync(`${__dirname}/trace.cjs`)) require('./trace.cjs');
