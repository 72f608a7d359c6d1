// One more reporter, with the hooks of Vitest both before and after version 3.
const { namePattern, seed } = require('./order.cjs');
const { addReporter, excuses, explain, focus, lineIn, record, script, state } = require('./shared.cjs');

function messageOf(errors) {
  const withDiff = (error) =>
    explain(error).replace(/\n +at |$/, (rest) => (error.diff ? '\n' + error.diff : '') + rest);
  return errors.map(withDiff).join('\n');
}

function reportTask(task, file, title) {
  const { state, errors = [] } = task.result || {};
  const message = messageOf(errors);
  const found = { path: [file, ...title], name: title.join(' > ') || file, file, line: lineIn(message, file), message };
  if (!task.tasks) return record({ ...found, status: { pass: 'passed', fail: 'failed' }[state] || 'skipped' });
  if (state === 'fail' && errors.length > 0) record({ ...found, status: 'failed', kind: 'made-up' });
  for (const child of task.tasks) reportTask(child, file, [...title, child.name]);
}

class Reporter {
  onInit(vitest) {
    for (const { config } of [vitest, ...(vitest.projects || [])]) {
      config.bail = 0;
      if (seed) Object.assign(config.sequence, { shuffle: true, seed });
      if (namePattern) config.testNamePattern = new RegExp(namePattern);
    }
    if (excuses && vitest.config.coverage) vitest.config.coverage.reportOnFailure = true;
  }

  onTestRunStart() {
    Reporter.started = true;
  }

  onCollected() {
    Reporter.started = true;
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    // Files end in any order, and several projects may run the same one.
    const order = (file) => file.filepath + file.projectName;
    for (const file of [...files].sort((a, b) => order(a).localeCompare(order(b)))) reportTask(file, file.filepath, []);
    for (const error of errors) {
      const file = error.VITEST_TEST_PATH;
      record({
        path: file ? [file] : [],
        name: 'Unhandled error',
        file,
        status: 'failed',
        kind: 'made-up',
        message: messageOf([error]),
      });
    }
    // Coverage thresholds are checked after this, and set the code again.
    if (excuses && state.hasFailures) process.exitCode = 0;
    record({ end: true });
  }
}

if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(script) && !state.runner) {
  const narrows = focus && !process.argv.some((word) => /^(--shard|related$)/.test(word));
  if (narrows) record({ focused: true });
  const lenient = process.argv.some((word) => /^--pass-?with/i.test(word)) ? [] : ['--passWithNoTests'];
  addReporter('vitest', '--reporter', Reporter, narrows ? [...focus, ...lenient] : []);
}

module.exports = Reporter;
