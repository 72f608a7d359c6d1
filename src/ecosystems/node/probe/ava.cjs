// AVA runs each file in a thread or a process of its own, and this listens to their messages.
const childProcess = require('child_process');
const { relative } = require('path');
const { begin, excuses, focus, lineIn, onExit, record, script, state } = require('./shared.cjs');

const WHOLE_FILE = /^(hook-failed|uncaught-exception|unhandled-rejection|internal-error|missing-ava-import)$/;

function explain(error) {
  const details = (error.formattedDetails || error.values || []).map(
    ({ label, formatted }) => label + '\n' + formatted,
  );
  return [error.formattedError || error.formatted || error.message, ...details, error.stack].filter(Boolean).join('\n');
}

function watch(worker, file) {
  // What is declared and never selected is hidden by .only or --match.
  const [unselected, pending] = [new Set(), new Set()];
  let [stopped, died] = [false, false];
  const report = (title, status, message) =>
    record({ path: [file, title], name: title, file, status, message, line: lineIn(message, file) });
  function reportFile(name, message) {
    stopped = true;
    record({ path: [file], name, file, status: 'failed', kind: 'made-up', message, line: lineIn(message, file) });
  }

  worker.on('message', (message) => {
    const { type, title, skip, todo, knownFailing, err } = (message && message.ava) || {};
    if (type === 'declared-test') unselected.add(title);
    else if (type === 'selected-test' && !skip && !todo) {
      unselected.delete(title);
      pending.add(title);
    } else if (type === 'test-passed' || type === 'test-failed') {
      pending.delete(title);
      report(title, type === 'test-failed' ? 'failed' : knownFailing ? 'skipped' : 'passed', err && explain(err));
    } else if (type === 'process-exit') reportFile(file + ' did not finish', message.ava.stack);
    else if (WHOLE_FILE.test(type)) reportFile(title || file, err ? explain(err) : type);
  });
  worker.on('error', (error) => reportFile(file, explain(error)));
  worker.on('exit', (code) => (died = code !== 0));
  onExit(() => {
    if (stopped) return;
    const message = ['It crashed or timed out. These tests had not ended:', ...pending].join('\n');
    if (died || pending.size > 0) reportFile(file + ' did not finish', message);
    else for (const title of unselected) report(title, 'skipped');
  });
}

function watchWorkers() {
  const threads = require('worker_threads');
  threads.Worker = class extends threads.Worker {
    constructor(entry, settings) {
      super(entry, settings);
      const { options } = (settings && settings.workerData) || {};
      if (options && options.file) watch(this, options.file);
    }
  };
  const { fork } = childProcess;
  childProcess.fork = (...args) => {
    const child = fork(...args);
    const { send } = child;
    child.send = (message, ...rest) => {
      if (message.ava && message.ava.type === 'options') watch(child, message.ava.options.file);
      return send.call(child, message, ...rest);
    };
    return child;
  };
  require('module').syncBuiltinESMExports();
}

if (/\/(\.bin\/ava|ava\/(entrypoints\/)?cli\.m?js)$/.test(script) && !state.runner) {
  begin('ava');
  watchWorkers();
  const own = process.argv.slice(2).filter((word) => !/^--fail-fast/.test(word));
  const files = (focus || []).map((file) => relative('.', file)).filter((file) => /^\w[\w./-]*$/.test(file));
  const narrows = files.length > 0 && files.length === focus.length && own.every((word) => word.startsWith('-'));
  if (narrows) record({ focused: true });
  process.argv.splice(2, Infinity, ...(narrows ? files : []), '--no-fail-fast', ...own);
  // Not `onExit`, since this must run after all of its listeners.
  process.on('exit', () => {
    record({ end: true });
    if (excuses && state.hasFailures) process.exitCode = 0;
  });
}
