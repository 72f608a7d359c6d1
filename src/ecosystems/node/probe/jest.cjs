// One more reporter, and a filter for focused runs.
const { readFileSync, realpathSync } = require('fs');
const { join } = require('path');
const { namePattern, seed } = require('./order.cjs');
const { addReporter, excuses, focus, isLeftOut, lineIn, record, script, state } = require('./shared.cjs');

const given = process.argv.slice();

class Reporter {
  onRunStart() {
    // Tests that run in this process must not see the flags that were added for Jest.
    process.argv = given;
    Reporter.started = true;
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    for (const test of testResults) {
      const title = [...test.ancestorTitles, test.title];
      const status = test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped';
      const message = test.failureMessages.join('\n');
      record({ path: [file, ...title], name: title.join(' > '), file, line: lineIn(message, file), status, message });
    }
    if (testExecError)
      record({ path: [file], name: file, file, status: 'failed', kind: 'made-up', message: failureMessage });
  }

  onRunComplete(_, results) {
    if (excuses && results.numFailedTests + results.numRuntimeErrorTestSuites > 0) {
      Object.assign(results, { numFailedTests: 0, numRuntimeErrorTestSuites: 0 });
      results.snapshot.failure = false;
    }
    record({ end: true });
  }

  getLastError() {}

  // Jest 30 reads the strings, and earlier versions read the objects.
  static async filter(files) {
    return { filtered: files.filter((file) => !isLeftOut(file)).flatMap((test) => [test, { test }]) };
  }
}

// Jest refuses a flag that it does not know, and has shuffled since 29.5.
function canShuffle() {
  try {
    const manifest = require.resolve('jest/package.json', { paths: [realpathSync(script)] });
    const [major, minor] = JSON.parse(readFileSync(manifest, 'utf8')).version.split('.').map(Number);
    return major > 29 || (major === 29 && minor >= 5);
  } catch {
    return false;
  }
}

if (/\/(\.bin\/jest|jest(-cli)?\/bin\/jest(\.js)?)$/.test(script) && !state.runner) {
  const narrows = focus && !process.argv.some((word) => /^--(filter|shard)/.test(word));
  const filter = narrows ? ['--filter=' + join(__dirname, 'filter.cjs'), '--passWithNoTests'] : [];
  const isBail = (word) => /^(-b|--bail)(=|$)/.test(word);
  process.argv = process.argv.filter(
    (word, at, all) => !isBail(word) && !(isBail(all[at - 1]) && /^(\d+|true)$/.test(word)),
  );
  const lacks = (flag) => !process.argv.some((word) => flag.test(word));
  const order = seed && lacks(/^--(seed|randomize)/) && canShuffle() ? ['--randomize', '--seed=' + seed] : [];
  const names = namePattern && lacks(/^(-t|--test-?name)/i) ? ['--testNamePattern=' + namePattern] : [];
  addReporter('jest', '--reporters', Reporter, ['--bail=0', ...filter, ...order, ...names]);
}

module.exports = Reporter;
