// `decide` against tests that fail by chance, by order or under load.
import assert from 'node:assert/strict';
import test from 'node:test';
import { hasSoundPatch } from '../../src/transcript/verdict.ts';
import { decide } from '../../src/verify/decide/decide.ts';
import { copyOf, play } from './world.js';

let state = 1;
function random() {
  state = (state + 0x9e3779b9) | 0;
  const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
}
test.beforeEach(() => (state = 1));

const sign = (fails) => (fails ? '-' : '+');
const failsIn = (rate) => () => sign(random() < rate);
const isSwapped = ({ conditions }) => conditions?.seed % 2 === 0;
const failsAfter = (other) => (run) => sign(run.ran(other) && isSwapped(run));
const needs = (other) => (run) => sign(!run.ran(other) || isSwapped(run));
const underLoad = ({ conditions }) => sign(conditions?.contention);

const REPEAT = { runs: 20, firstSeed: 1, suspects: [] };
const hunt = ({ rules, ...world }) => play({ ...world, rules: { repeat: REPEAT, ...rules } });
const OTHERS = Object.fromEntries([...'cdefghijk'].map((name) => [name, '+']));
const COIN = { a: failsIn(0.5), c: '+' };
const TWO = { ...COIN, b: failsIn(0.5) };
const FIX = [{ a: '+' }];
const DECISION = { decisions: ['it changes a test'] };
const GIVEN = { isPatchGiven: true };
const everyNth =
  (n) =>
  ({ times }) =>
    sign(times % n === 5);

for (const [name, verdict, world] of [
  ['a steady suite', 'passed', { without: OTHERS }],
  ['a flake that is left', 'not-fixed', { without: COIN }],
  ['a repair', 'fixed', { without: COIN, patches: FIX }],
  ['a repair at the second try', 'fixed', { without: COIN, patches: [{}, ...FIX] }],
  ['a patch that does nothing', 'not-fixed', { without: COIN, patches: [{}] }],
  ['a steady failure', 'fixed', { without: { a: '-', c: '+' }, patches: FIX }],
  ['a repair in the test', 'proposed', { without: COIN, patches: FIX, more: DECISION }],
  ['a flake that is skipped', 'rejected', { without: COIN, patches: [{ a: '~' }] }],
  ['one flake of two', 'partial', { without: TWO, patches: FIX }],
  ['one flake of two, in the test', 'proposed', { without: TWO, patches: FIX, more: DECISION }],
  [
    'a flake beside one that is too rare',
    'partial',
    { without: { ...COIN, b: everyNth(500) }, patches: [{ a: '+', b: '+' }], time: 500_000 },
  ],
  ['a failure under load', 'fixed', { without: { a: underLoad, c: '+' }, patches: FIX }],
  [
    'a failure that only moves to other seeds',
    'not-fixed',
    {
      without: { a: (run) => sign(isSwapped(run)), c: '+' },
      patches: [{ a: ({ conditions }) => sign(conditions?.seed > 20) }],
    },
  ],
  ['a second polluter', 'not-fixed', { without: { a: failsAfter('c'), ...OTHERS }, patches: [{ a: failsAfter('k') }] }],
  [
    'a flake that moves to another test',
    'rejected',
    { without: { a: failsAfter('c'), ...OTHERS }, patches: [{ a: '+', c: failsAfter('a') }] },
  ],
  ['a given repair', 'fixed', { without: COIN, patches: FIX, rules: GIVEN }],
  ['a given patch that does nothing', 'not-fixed', { without: COIN, patches: [{}], rules: GIVEN }],
  ['a given patch for a steady suite', 'passed', { without: OTHERS, patches: [{}], rules: GIVEN }],
  ['a given patch that adds a flake', 'rejected', { without: OTHERS, patches: [{ c: underLoad }], rules: GIVEN }],
]) {
  test(`${verdict}: ${name}`, () => {
    const { verdict: actual, reason, steps, history } = hunt(world);
    assert.equal(actual, verdict, `${reason}\n${steps}`);
    const gist = ({ verdict, need, phase, selected, conditions, label }) => [
      verdict,
      need,
      phase,
      selected,
      conditions,
      label,
    ];
    for (const { evidence, step } of history.filter((_, index) => index % 5 === 0))
      assert.deepEqual(gist(decide(copyOf(evidence, (list) => list.toReversed()))), gist(step));
  });
}

test('a hunt makes its runs and no more, each with a seed of its own, as far as time allows', () => {
  const { unpatched } = hunt({ without: OTHERS }).evidence;
  assert.equal(new Set(unpatched.map(({ conditions }) => conditions?.seed)).size, 20);
  const { verdict, reason } = hunt({ without: OTHERS, time: 10_000 });
  assert.equal(verdict, 'passed');
  assert.match(reason, /in 7 .* limits\.time allows of 20/);
});

test('bisection names the other test, wherever it is', () => {
  for (const other of Object.keys(OTHERS)) {
    assert.equal(hunt({ without: { a: failsAfter(other), ...OTHERS } }).flakes[0].failsAfter, other);
    assert.equal(hunt({ without: { a: needs(other), ...OTHERS } }).flakes[0].needs, other);
  }
});

test('the proof alternates the same runs, and gives both counts', () => {
  const { flakes, evidence } = hunt({ without: COIN, patches: FIX });
  const { runs, controls } = evidence.patches[0];
  const settings = (list) => list.filter(({ round }) => round).map(({ conditions, only }) => [conditions, only]);
  assert.deepEqual(settings(runs), settings(controls));
  assert.deepEqual(flakes[0].proof, {
    outcome: 'repaired',
    with: { failed: 0, runs: runs.length },
    without: { failed: 11, runs: controls.length },
  });
});

test('a rate too low for the time left needs a human, who hears what a proof would take', () => {
  const { verdict, patch, flakes, evidence } = hunt({
    without: { a: everyNth(100), c: '+' },
    patches: FIX,
    time: 300_000,
  });
  assert.deepEqual([verdict, patch.id, flakes[0].proof.outcome], ['needs-human', 0, 'unproven']);
  assert.ok(flakes[0].proof.runsNeeded > 300 && evidence.timeLeft > 0);
});

test('a denied patch is not proven first', () => {
  const { verdict, evidence } = hunt({
    without: COIN,
    patches: [...FIX, ...FIX],
    rules: { review: 'always' },
    review: ['deny', 'allow'],
  });
  assert.deepEqual([verdict, evidence.patches[0].controls.length], ['fixed', 0]);
});

test('a test that was flaky before is tried first, as it last failed', () => {
  const conditions = { seed: 777, contention: false };
  const repeat = { ...REPEAT, suspects: [{ id: 'a', conditions }, { id: 'c' }, { id: 'gone' }] };
  const { flakes, steps } = hunt({
    without: { a: (run) => sign(run.conditions?.seed === 777), ...OTHERS },
    rules: { repeat },
  });
  assert.deepEqual(steps.slice(0, 3), ['baseline', 'hunt', 'hunt focused']);
  assert.deepEqual(flakes[0].conditions, conditions);
});

test('without repeat, a pass that comes after the model was asked does not cost its work', () => {
  const without = { a: ({ times }) => sign(times < 2 || times % 3 === 0), c: '+' };
  const rules = { isSealed: false };
  const late = { a: ({ times }) => sign(times < 2 || (times > 5 && times % 5 === 0)), c: '+' };
  assert.equal(play({ without: late, rules, patches: FIX }).verdict, 'fixed');
  assert.equal(play({ without, rules, patches: FIX }).verdict, 'fixed');
  assert.equal(play({ without: late, rules, patches: [{}] }).verdict, 'flaky');
});

const RATES = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9];
/** More tasks give a sharper figure. */
const TASKS = Number(process.env.SIMULATED_TASKS ?? 1000);

test('a patch that does nothing is credited in at most 1 of 1,000 tasks', (t) => {
  const verdicts = {};
  for (let task = 0; task < TASKS; task++) {
    const without = { a: failsIn(RATES[task % RATES.length]), c: '+' };
    const { verdict } = hunt({ without, patches: [{}], isQuick: true });
    verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
  }
  t.diagnostic(JSON.stringify(verdicts));
  const credited = Object.entries(verdicts).filter(([verdict]) => hasSoundPatch(verdict));
  assert.ok(credited.reduce((sum, [, count]) => sum + count, 0) <= TASKS / 1000);
  assert.ok(verdicts['not-fixed'] > TASKS * 0.75, 'most of the flakes are found');
});

test('a true repair is proven at rates from 5%', () => {
  for (const rate of RATES.slice(1)) {
    const a = ({ times }) => sign(times === 1 || (times > 1 && random() < rate));
    assert.equal(hunt({ without: { a, c: '+' }, patches: FIX, isQuick: true }).verdict, 'fixed', String(rate));
  }
});

test('a proposal that leaves a flake unproven does not say that all which the branch broke passes', () => {
  const world = { without: { ...COIN, old: '-' }, base: { a: '+', old: '-' }, more: DECISION, time: 500_000 };
  assert.match(hunt({ ...world, patches: FIX }).reason, /^Everything that the branch broke passes/);
  const without = { ...world.without, b: everyNth(500) };
  const rare = hunt({ ...world, without, base: { ...world.base, b: '+' }, patches: [{ a: '+', b: '+' }] });
  assert.match(rare.reason, /^The patch repairs 1 of 2 .* a person must decide/);
});
