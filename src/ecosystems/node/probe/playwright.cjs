// Playwright takes one more reporter from a variable, beside those that the project names.
const { join } = require('path');
const { begin, excuses, focus, lineIn, onExit, record, script, state } = require('./shared.cjs');

const explain = (error) => error.stack || error.message || error.value;

class Reporter {
  onBegin(_, suite) {
    Reporter.started = true;
    this.suite = suite;
  }

  onError(error) {
    const { file } = error.location || {};
    record({ path: [], name: file || 'Playwright', file, status: 'failed', kind: 'made-up', message: explain(error) });
  }

  // Only now is it known which failures a retry has taken back.
  onEnd(run) {
    for (const test of this.suite ? this.suite.allTests() : []) {
      const [, project, , ...titles] = test.titlePath();
      const names = [project, ...titles].filter(Boolean);
      // A test may be declared by a helper, in another file than the one that was loaded.
      let suite = test.parent;
      while (suite.parent.location) suite = suite.parent;
      const { file } = suite.location;
      const outcome = test.outcome();
      const ran = outcome !== 'skipped' && test.expectedStatus === 'passed';
      const status = outcome === 'unexpected' ? 'failed' : ran ? 'passed' : 'skipped';
      const { errors = [] } = test.results[test.results.length - 1] || {};
      const message = errors.map(explain).join('\n');
      record({ path: [file, ...names], name: names.join(' > '), file, line: lineIn(message, file), status, message });
    }
    if (run.status === 'passed' || run.status === 'failed') record({ end: true });
    return excuses && state.hasFailures && run.status === 'failed' ? { status: 'passed' } : undefined;
  }

  printsToStdio() {
    return false;
  }
}

const { argv, env } = process;
if (/\/(\.bin\/playwright|playwright(\/test)?\/cli\.js)$/.test(script) && argv[2] === 'test' && !state.runner) {
  begin('playwright');
  onExit((orderly) => orderly && !Reporter.started && record({ end: true }));
  globalThis[Symbol.for('agent-run.reporter')] = Reporter;
  env.PW_TEST_REPORTER = join(__dirname, 'reporter.cjs');
  const own = argv.slice(3).filter((word) => word !== '-x');
  const narrows = focus && own.every((word) => word.startsWith('--') && !word.startsWith('--shard'));
  if (narrows) record({ focused: true });
  // A file is given as a regular expression.
  const files = narrows ? [...focus.map((file) => file.replace(/[^\w/-]/g, '.')), '--pass-with-no-tests'] : [];
  argv.splice(3, Infinity, ...files, ...own, ...(own.includes('--') ? [] : ['--max-failures=0']));
}
