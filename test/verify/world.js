// Plays the gatherer for `decide`, with no process: each test follows a script.
import assert from 'node:assert/strict';
import { decide } from '../../src/verify/decide/decide.ts';

const STATUSES = { '+': 'passed', '-': 'failed', '~': 'skipped' };
export const STOPPED = { kind: 'stopped', reason: 'The model stopped', denials: [], cutShort: false };

/** A script such as `--+`: a sign for each time that the test runs, the last one for ever. `.` means absent. */
const signOf = (script, context) =>
  typeof script === 'function' ? script(context) : (script[context.times] ?? script.at(-1));

/**
 * `without` and each of `patches` map a test's name to its script; a patch inherits what it does not name, and then
 * shares its count. With `failFast`, a run ends at its first failure. `more` is set on each patch, and `added` are the tests that it adds.
 * `base` holds the scripts at the merge base, and `lead` the names of the tests that are said to fail.
 * `found` lists what a check finds without a patch, then with each: words for diagnostics, and `?` for unreadable output.
 * Each run takes a second of `time`. `isQuick` keeps no history.
 * Gives the conclusion and every step on the way.
 */
export function play({
  without,
  patches = [],
  rules,
  failFast,
  review = 'allow',
  ending = STOPPED,
  more,
  added,
  time = Infinity,
  isQuick,
  base,
  found,
  lead,
}) {
  const times = new Map();
  const runOf = ({ phase, selected, only, conditions, label, round }, own = {}, side = 'without') => {
    const tests = [];
    const ran = (name) => name in without && (!only || only.tests.some((test) => test.name === name));
    evidence.timeLeft -= 1000;
    for (const [name, script] of Object.entries({ ...without, ...own })) {
      if (only && !only.tests.some((test) => test.name === name)) continue;
      const key = `${name in own ? side : 'without'} ${name}`;
      const status = STATUSES[signOf(script, { times: times.get(key) ?? 0, focused: Boolean(only), conditions, ran })];
      times.set(key, (times.get(key) ?? 0) + 1);
      if (status) tests.push({ id: name, name, status, file: name, path: ['pytest', name, name] });
      if (status === 'failed' && failFast) break;
    }
    const exitCode = Number(tests.some(({ status }) => status === 'failed'));
    const checks = found && [checkOf(found[side === 'without' ? 0 : side + 1])];
    const asked = { phase, selected, only, conditions, label, round };
    return {
      ...asked,
      took: 1000,
      tests,
      checks,
      exitCode,
      focused: Boolean(only),
      timedOut: false,
      output: '',
      ms: 1,
    };
  };

  const evidence = {
    rules: { review: 'auto', hasVerifyCommands: false, isSealed: true, isPatchGiven: false, ...rules },
    base: base && { ref: 'main', runs: [] },
    lead: lead && { tests: lead.map((name) => ({ name })) },
    timeLeft: time,
    unpatched: [],
    patches: [],
  };
  const steps = [];
  const history = [];
  for (;;) {
    assert.ok(steps.length < (rules?.repeat ? 5000 : 600), `decide never ends: ${steps.slice(-8)}`);
    const step = decide(evidence);
    if (!isQuick) history.push({ evidence: copyOf(evidence), step });
    if (!step.need) return { ...step, steps, history, evidence };
    for (const need of [step, step.beside].filter(Boolean)) {
      steps.push(need.need === 'run' ? `${need.phase}${need.only ? ' focused' : ''}` : need.need);
      const { patch } = need;
      if (need.need === 'review')
        patch.review = { answer: [review].flat()[patch.id] ?? review, reason: 'So.', concerns: need.concerns };
      else if (need.need === 'verify') patch.verified = [];
      else if (need.need === 'patch') offerNext(evidence, patches, ending, more);
      else if (need.phase === 'base') evidence.base.runs.push(runOf(need, base, 'base'));
      else if (need.phase === 'baseline') startFrom(evidence, runOf(need));
      else if (!patch) evidence.unpatched.push(runOf(need));
      else if (need.into)
        patch[need.into].push(
          need.into === 'controls' ? runOf(need) : runOf(need, { ...patches[patch.id], ...added }, patch.id),
        );
      else patch.runs.push(runOf(need, patches[patch.id], patch.id));
    }
  }
}

function startFrom(evidence, run) {
  const failed = run.tests.filter(({ status }) => status === 'failed').map(({ id }) => id);
  const earlier = evidence.unpatched.map((each) => ({
    ...each,
    selected: each.selected.filter((id) => failed.includes(id)),
  }));
  evidence.unpatched = [...earlier, { ...run, selected: run.focused ? failed : [] }];
}

function checkOf(words) {
  const diagnostics = words
    .split(' ')
    .filter(Boolean)
    .map((id) => {
      const path = id === '?' ? ['lint'] : ['lint', 'tool', id, '', ''];
      return { id, name: id, file: path[2], path, status: 'failed', kind: 'diagnostic' };
    });
  return { command: 'lint', diagnostics };
}

function offerNext(evidence, patches, ending, more) {
  const id = evidence.patches.length;
  if (id === patches.length) return void (evidence.ending = ending);
  const origin = evidence.rules.isPatchGiven ? 'given' : 'model';
  evidence.patches.push({
    id,
    origin,
    changes: [],
    findings: [],
    smells: [],
    undoes: [],
    orphans: [],
    decisions: [],
    unlocked: [],
    tests: [],
    runs: [],
    controls: [],
    withAddedTests: [],
    ...more,
  });
  evidence.current = id;
}

/** `arrange` gives each list its order. */
export function copyOf(evidence, arrange = (list) => [...list]) {
  const patches = evidence.patches.map((patch) => ({
    ...patch,
    runs: arrange(patch.runs),
    controls: arrange(patch.controls),
  }));
  return { ...evidence, unpatched: arrange(evidence.unpatched), patches: arrange(patches) };
}
