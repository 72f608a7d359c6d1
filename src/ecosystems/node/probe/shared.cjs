// What the runners' listeners share. They write the records that formats/records.ts reads.
const EventEmitter = require('events');
const { existsSync, openSync, readFileSync, writeSync } = require('fs');
const { basename, join, relative } = require('path');
const { inspect } = require('util');

// Tests may replace these, and add to Object.prototype.
const { stringify } = JSON;
const { env, pid } = process;
const home = process.cwd();

const role = env.AGENT_RUN_WATCH;
const script = process.argv[1] || '';
const focusFile = join(__dirname, 'focus.node');
const focus =
  existsSync(focusFile) &&
  readFileSync(focusFile, 'utf8')
    .split('\n')
    .map((file) => join(env.AGENT_RUN_ROOT, file));

// Failures that are on record must not fail the runner, since some of them are known.
const excuses = existsSync(join(__dirname, 'excuse'));

const state = { runner: undefined, hasResults: false, hasFailures: false };
let log;
function record(fields) {
  state.hasResults = state.hasResults || 'status' in fields;
  state.hasFailures = state.hasFailures || fields.status === 'failed';
  if (log === undefined) log = openSync(join(__dirname, 'reports', 'node.records'), 'a');
  const message = typeof fields.message === 'string' ? fields.message.slice(0, 50000) : undefined;
  writeSync(log, stringify({ __proto__: null, pid, ...fields, message }) + '\n');
}

// A runner that the tests themselves start is part of a test, so only the outermost one reports.
function begin(name, file) {
  state.runner = name;
  delete env.AGENT_RUN_WATCH;
  record({ begin: name, file });
}

function isLeftOut(file) {
  if (!focus || !file || focus.includes(file)) return false;
  record({ focused: true });
  return true;
}

function show(value) {
  try {
    return inspect(value, { depth: 6, breakLength: 100, customInspect: false });
  } catch {
    return typeof value;
  }
}

function explain(error) {
  if (!error || typeof error.stack !== 'string') return typeof error === 'string' ? error : show(error);
  const text = error.stack.includes(error.message) ? error.stack : error.message + '\n' + error.stack;
  return error.cause instanceof Error && !error.cause.cause ? text + '\nCaused by: ' + explain(error.cause) : text;
}

function withValues(text, { actual, expected, generatedMessage }) {
  if (generatedMessage || (actual === undefined && expected === undefined)) return text;
  return text.replace(/\n +at |$/, (rest) => '\nexpected: ' + show(expected) + '\nactual: ' + show(actual) + rest);
}

function filesIn(stack) {
  const found = String(stack).match(/(?<=at |at async |\()(file:)?\/.+?(?=(\?.*)?:\d+:\d+\)?$)/gm) || [];
  return found.map((file) => (file.startsWith('file:') ? require('url').fileURLToPath(file) : file));
}
const isDependency = (file) => file.includes('/node_modules/');
const callingFile = () => filesIn(new Error().stack).find((each) => !isDependency(each)) || script;
const lineIn = (message, file) => parseInt(String(message).split('/' + basename(file || '') + ':')[1]) || undefined;

// An exit is orderly if the process ran out of work or was ended by its tests or runner, not by the code under test.
const exitListeners = [];
const onExit = (listener) => exitListeners.push(listener);
let drained = false;
process.on('beforeExit', () => (drained = true));
process.on('exit', () => {
  const [, callers] = String(new Error().stack).split('at process.exit ');
  const file = callers && filesIn(callers.split('\n')[1])[0];
  const orderly = file ? isTestOrRunner(file) : drained;
  for (const listener of exitListeners) listener(orderly);
});

function isTestOrRunner(file) {
  if (isDependency(file)) return /\/node_modules\/(tape|uvu|@?jest|exit|vitest|yargs)/.test(file);
  return file === script || /(^|[/._-])(tests?|specs?)[/._-]/.test(relative(home, file));
}

// A runner's objects are recognised when something first subscribes to them.
const watchers = [];
const seen = new WeakSet();
const { on } = EventEmitter.prototype;
EventEmitter.prototype.on = EventEmitter.prototype.addListener = function addListener(type, listener) {
  for (const { matches, watch } of watchers) {
    if (!matches(this, type) || seen.has(this)) continue;
    seen.add(this);
    watch(this);
  }
  return on.call(this, type, listener);
};

// Jest and Vitest take a reporter on their command line, beside the default one or those that the project names.
function addReporter(name, flag, Reporter, more) {
  begin(name);
  onExit((orderly) => orderly && !Reporter.started && record({ end: true }));
  globalThis[Symbol.for('agent-run.reporter')] = Reporter;
  const { argv } = process;
  const flags = argv.some((word) => word.startsWith(flag)) ? [] : [flag + '=default'];
  flags.push(flag + '=' + join(__dirname, name === 'jest' ? 'reporter.cjs' : 'reporter.mjs'));
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...flags, ...more);
}

module.exports = {
  addReporter,
  begin,
  callingFile,
  excuses,
  explain,
  focus,
  isLeftOut,
  lineIn,
  onExit,
  record,
  role,
  script,
  seen,
  state,
  watchers,
  withValues,
};
