import { JEST } from '../runners/jest.ts';
import { MOCHA } from '../runners/mocha.ts';
import { NODE_TEST } from '../runners/node-test.ts';
import { TAP } from '../runners/tap.ts';
import { TAPE } from '../runners/tape.ts';
import { VITEST } from '../runners/vitest.ts';

/**
 * Preloaded into every Node process of a test run. It listens to the runner's own events and writes the records of
 * records.ts, so it needs no reporter flag and cannot clash with the project's. Old Node versions must parse it.
 */
const SHARED = String.raw`
const EventEmitter = require('events');
const { openSync, readFileSync, realpathSync, writeSync } = require('fs');
const { basename, join, relative, resolve } = require('path');
const { inspect } = require('util');

// Tests may replace these, and add to Object.prototype.
const { stringify } = JSON;
const { env, pid } = process;
const home = process.cwd();

const role = env.AGENT_RUN_WATCH;
// Worker threads preload this too, and cannot change folder. Asking node:worker_threads would slow every process.
if (!role || process.chdir.disabled) return;
const script = process.argv[1] || '';
const focus = env.AGENT_RUN_FOCUS && JSON.parse(readFileSync(env.AGENT_RUN_FOCUS, 'utf8'));

let log;
let hasResults = false;
function record(fields) {
  hasResults = hasResults || 'status' in fields;
  if (log === undefined) log = openSync(join(__dirname, 'reports', 'records'), 'a');
  const message = typeof fields.message === 'string' ? fields.message.slice(0, 50000) : undefined;
  writeSync(log, stringify({ __proto__: null, pid, ...fields, message }) + '\n');
}

// A runner that the tests themselves start is part of a test, so only the outermost one reports.
let runner;
function begin(name, file) {
  runner = name;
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
  } catch (error) {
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
  if (isDependency(file)) return /\/node_modules\/(tape|@?jest|exit|vitest|yargs)/.test(file);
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
`;

const REPORTER = "globalThis[Symbol.for('agent-run.reporter')]";

export const NODE_PROBE_FILES = {
  'probe.cjs': [SHARED, ...[NODE_TEST, TAPE, TAP, MOCHA, JEST, VITEST].map((part) => `{${part}}`)].join('\n'),
  'reporter.cjs': `module.exports = ${REPORTER};`,
  'reporter.mjs': `export default ${REPORTER};`,
  'filter.cjs': `module.exports = ${REPORTER}.filter;`,
};
