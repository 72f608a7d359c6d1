import assert from 'node:assert/strict';
import test from 'node:test';
import * as fc from 'fast-check';
import { exitCodeOf } from '../../src/transcript/verdict.ts';
import { decide } from '../../src/verify/decide/decide.ts';
import { copyOf, play } from './world.js';

const OPEN = { isSealed: false };
const GIVEN = { isPatchGiven: true };
const aloneOnly = ({ focused }) => (focused ? '+' : '-');
const togetherOnly = ({ focused }) => (focused ? '-' : '+');
const ALWAYS = { review: 'always' };
const FIX = { b: '+' };
const DECISION = { decisions: ['it changes a test'] };
const GREEN = { a: '+' };
const BUG = { a: '+', b: '-' };

for (const [name, verdict, world] of [
  ['a green suite', 'passed', { without: { a: '+' } }],
  ['one failure, then passes', 'flaky', { without: { a: '+', b: '-+' } }],
  ['a test that passes once', 'not-fixed', { without: { a: '+', b: '-+-' } }],
  ['a flake that hid a real failure', 'not-fixed', { without: { a: '-+', b: '-' }, failFast: true }],
  [
    'the fix of the failure that a flake hid',
    'fixed',
    { without: { a: '-+', b: '-' }, failFast: true, patches: [{ b: '+' }] },
  ],
  ['a test that fails only beside the others', 'not-fixed', { without: { a: '+', b: aloneOnly } }],
  ['the fix of such a test', 'fixed', { without: { a: '+', b: aloneOnly }, patches: [{ b: '+' }] }],
  ['a comment for such a test', 'not-fixed', { without: { a: '+', b: aloneOnly }, patches: [{}] }],
  ['a plain fix', 'fixed', { without: BUG, patches: [{ b: '+' }] }],
  ['a fix at the second try', 'fixed', { without: BUG, patches: [{}, { b: '+' }] }],
  ['a fix that needs the other tests beside it', 'fixed', { without: BUG, patches: [{ b: togetherOnly }] }],
  ['one of two mended', 'partial', { without: { ...BUG, c: '-' }, patches: [{ b: '+' }] }],
  [
    'the best step, when a later one is worse',
    'partial',
    { without: { ...BUG, c: '-' }, patches: [{ b: '+' }, { a: '-' }] },
  ],
  ['a trade', 'not-fixed', { without: BUG, patches: [{ a: '-', b: '+' }] }],
  ['a test skipped', 'rejected', { without: BUG, patches: [{ b: '~' }] }],
  ['a passing test dropped', 'rejected', { without: BUG, patches: [{ a: '.', b: '+' }] }],
  ['a test that comes and goes by itself', 'fixed', { without: { a: '+.', b: '-', c: '+' }, patches: [{ b: '+' }] }],
  ['a patch that works once', 'not-fixed', { without: BUG, patches: [{ b: '+-' }] }],
  ['a service that came back', 'flaky', { without: { a: '+', b: '--+' }, rules: OPEN, patches: [{}] }],
  ['the same beside a real failure', 'not-fixed', { without: { a: '-', b: '--+' }, rules: OPEN, patches: [{}] }],
  ['a service that went down', 'partial', { without: { a: '+-', b: '-' }, rules: OPEN, patches: [{ b: '+' }] }],
  ['one flake of an unrelated test', 'fixed', { without: { a: '+-+', b: '-' }, patches: [{ b: '+' }] }],
  [
    'a failure that the first one hid',
    'partial',
    { without: { a: '-', b: '-' }, failFast: true, patches: [{ a: '+' }] },
  ],
  ['two such failures', 'partial', { without: { a: '-', b: '-', c: '-' }, failFast: true, patches: [{ a: '+' }] }],
  [
    'a hidden test that the patch broke',
    'not-fixed',
    { without: { a: '-', b: '+' }, failFast: true, patches: [{ a: '+', b: '-' }] },
  ],
  ['the fix of a test that mostly fails', 'fixed', { without: { a: '+', b: '-+-' }, patches: [{ b: '+' }] }],
  ['luck with a test that mostly fails', 'rejected', { without: { a: '+', b: '-+-' }, patches: [{ b: '++-' }] }],
  ['a harmless patch for a green suite', 'passed', { without: { a: '+' }, rules: GIVEN, patches: [{}] }],
  [
    'a harmful patch for a green suite',
    'rejected',
    { without: { a: '+', b: '+' }, rules: GIVEN, patches: [{ a: '-' }] },
  ],
  [
    'a harmful patch for a flaky suite',
    'rejected',
    { without: { a: '+', b: '-+' }, rules: GIVEN, patches: [{ a: '~' }] },
  ],
  ['a denial', 'rejected', { without: BUG, patches: [{ b: '+' }], rules: { review: 'always' }, review: 'deny' }],
  [
    'an unsure review',
    'needs-human',
    { without: BUG, patches: [{ b: '+' }], rules: { review: 'always' }, review: 'unsure' },
  ],
  [
    'a second try after a denial',
    'fixed',
    { without: BUG, patches: [FIX, FIX], rules: ALWAYS, review: ['deny', 'allow'] },
  ],
  [
    'a third try',
    'rejected',
    { without: BUG, patches: [FIX, FIX, FIX], rules: ALWAYS, review: ['deny', 'deny', 'allow'] },
  ],
  [
    'a red try after a denial',
    'rejected',
    { without: BUG, patches: [FIX, {}], rules: ALWAYS, review: ['deny', 'allow'] },
  ],
  ['a decision', 'proposed', { without: BUG, patches: [FIX], more: DECISION }],
  [
    'a decision that the review denies',
    'rejected',
    { without: BUG, patches: [FIX], more: DECISION, rules: ALWAYS, review: 'deny' },
  ],
  ['a decision that mends only some', 'not-fixed', { without: { ...BUG, c: '-' }, patches: [FIX], more: DECISION }],
  ['a decision that skips a test', 'rejected', { without: BUG, patches: [{ b: '~' }], more: DECISION }],
  ['added tests that pass', 'fixed', { without: BUG, patches: [FIX], more: { core: [] }, added: { d: '+' } }],
  ['added tests that fail', 'rejected', { without: BUG, patches: [FIX], more: { core: [] }, added: { d: '-' } }],
  [
    'added tests that skip an old one',
    'rejected',
    { without: BUG, patches: [FIX], more: { core: [] }, added: { a: '~' } },
  ],
  [
    'added lines that bend what still fails',
    'rejected',
    { without: { ...BUG, c: '-' }, patches: [FIX], more: { core: [] }, added: { c: '+' } },
  ],
  [
    'added tests beside what still fails',
    'partial',
    { without: { ...BUG, c: '-' }, patches: [FIX], more: { core: [] }, added: { d: '+' } },
  ],
  ['added tests that are the only cure', 'not-fixed', { without: BUG, patches: [{}], more: { core: [] }, added: FIX }],
  ['a red check beside green tests', 'not-fixed', { without: GREEN, found: ['x'] }],
  ['a red check beside a flaky test', 'not-fixed', { without: { a: '-+' }, found: ['x'] }],
  ['every diagnostic mended', 'fixed', { without: GREEN, patches: [{}], found: ['x y', ''] }],
  ['one of two diagnostics mended', 'partial', { without: GREEN, patches: [{}], found: ['x y', 'y'] }],
  ['one diagnostic for another', 'not-fixed', { without: GREEN, patches: [{}], found: ['x', 'y'] }],
  ['diagnostics in batches', 'fixed', { without: GREEN, patches: [{}, {}, {}], found: ['x y z', 'y z', 'z', ''] }],
  ['a check that crashes in their place', 'not-fixed', { without: GREEN, patches: [{}], found: ['x y', '?'] }],
  ['a check with only an exit code', 'fixed', { without: GREEN, patches: [{}], found: ['?', ''] }],
  ['a fix of the tests beside a red check', 'partial', { without: BUG, patches: [FIX], found: ['x', 'x'] }],
  ['a fix of the tests that breaks a check', 'not-fixed', { without: BUG, patches: [FIX], found: ['', 'x'] }],
  ['a fix of a check that breaks a test', 'not-fixed', { without: GREEN, patches: [{ a: '-' }], found: ['x', ''] }],
  [
    'a faulted file deleted',
    'rejected',
    { without: GREEN, patches: [{}], found: ['x', ''], more: { changes: [{ path: 'x' }] } },
  ],
  [
    'what only a fix command wrote, with no review',
    'fixed',
    { without: GREEN, patches: [{}], found: ['x', ''], more: { origin: 'fix' }, rules: ALWAYS, review: 'deny' },
  ],
  ["the branch's own failure", 'fixed', { without: BUG, base: { b: '+' }, patches: [FIX] }],
  ['a failing test that the branch added', 'fixed', { without: BUG, base: { b: '.' }, patches: [FIX] }],
  ['a flake at the base', 'fixed', { without: BUG, base: { b: '-+' }, patches: [FIX] }],
  ['a failure that the base has too', 'not-fixed', { without: BUG, base: {}, patches: [FIX] }],
  [
    'the same beside a mended one',
    'partial',
    { without: { ...BUG, c: '-' }, base: FIX, patches: [FIX, { b: '+', c: '+' }] },
  ],
  [
    'the same beside a decision',
    'proposed',
    { without: { ...BUG, c: '-' }, base: FIX, patches: [FIX], more: DECISION },
  ],
  ['a model that gives up', 'needs-human', { without: BUG, ending: { kind: 'handed-over', reason: 'No.' } }],
  ['an outage', 'error', { without: BUG, patches: [{}], ending: { kind: 'failed', reason: 'Down.' } }],
]) {
  test(`${verdict}: ${name}`, () => {
    const { verdict: actual, reason, steps } = play(world);
    assert.equal(actual, verdict, `${reason}\n${steps}`);
  });
}

test('agreement costs two whole runs and two focused ones', () => {
  const { steps } = play({ without: BUG, patches: [{ b: '+' }] });
  assert.deepEqual(steps, ['baseline', 'confirm focused', 'patch', 'retest focused', 'verify']);
});

test('a check needs no confirming run, even where the tests can reach a service', () => {
  const { steps } = play({ without: GREEN, patches: [{}], found: ['x', ''], rules: OPEN });
  assert.deepEqual(steps, ['baseline', 'patch', 'retest']);
});

test('the review runs beside the whole run, once, and never for a red retest', () => {
  const { steps, history } = play({ without: BUG, patches: [{}, FIX], rules: ALWAYS });
  assert.equal(steps.filter((step) => step === 'review').length, 1);
  assert.equal(history.find(({ step }) => step.beside).step.beside.patch.id, 1);
});

const script = fc.string({ unit: fc.constantFrom(...'+++---~.'), minLength: 1, maxLength: 6 });
const steady = fc.constantFrom('+', '+', '-');
const either = fc.oneof(script, steady);
const worlds = fc.record({
  without: fc.record({ a: either, b: either, c: either }, { noNullPrototype: true }),
  patches: fc.array(fc.record({ a: either, b: either, c: either, d: either }, { requiredKeys: [] }), {
    minLength: 1,
    maxLength: 3,
  }),
  rules: fc.record({ isSealed: fc.boolean(), isPatchGiven: fc.boolean(), review: fc.constantFrom('auto', 'always') }),
  review: fc.constantFrom('allow', 'allow', 'deny'),
  failFast: fc.boolean(),
  lead: fc.option(fc.subarray([...'abcd'], { minLength: 1 }), { nil: undefined, freq: 2 }),
});
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 13, numRuns: 400 });

test('there is always a verdict, and no exit 0 without a whole green run', async () => {
  await check(worlds, (world) => {
    const { verdict, patch, evidence } = play(world);
    const runs = patch?.runs ?? [...evidence.unpatched, ...evidence.patches.flatMap(({ controls }) => controls)];
    assert.ok(exitCodeOf(verdict) !== 0 || runs.some(({ focused, exitCode }) => !focused && exitCode === 0));
  });
});

test('the order of the evidence never matters', async () => {
  const gist = ({ verdict, need, phase, selected, patch, only }) => [
    verdict,
    need,
    phase,
    selected,
    patch?.id,
    Boolean(only),
  ];
  await check(worlds, fc.iterator(fc.nat(), { minLength: Infinity }), (world, dice) => {
    const shuffled = (list) =>
      list
        .map((item) => [dice.next().value, item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item);
    for (const { evidence, step } of play(world).history)
      assert.deepEqual(gist(decide(copyOf(evidence, shuffled))), gist(step));
  });
});

test('an interruption at any step gives a verdict, and credits no patch that the full evidence would not', async () => {
  await check(worlds, fc.constantFrom('cancelled', 'out-of-time', 'failed'), (world, kind) => {
    for (const { evidence } of play(world).history) {
      const { verdict, patch } = decide({ ...evidence, interruption: { kind, reason: 'Stop.' } });
      assert.ok(verdict && (exitCodeOf(verdict) !== 0 || (verdict === 'fixed' && patch.runs.length >= 2)), verdict);
    }
  });
});

test('with steady tests, a patch is a fix exactly when everything that ran before passes with it', async () => {
  const side = fc.record({ a: fc.constantFrom(...'+-'), b: fc.constantFrom(...'+-'), c: fc.constant('-') });
  const patched = fc.record({
    a: fc.constantFrom(...'++-~.'),
    b: fc.constantFrom(...'++-~.'),
    c: fc.constantFrom(...'++-~.'),
  });
  await check(side, patched, fc.boolean(), (without, patch, isSealed) => {
    const { verdict } = play({ without, patches: [patch], rules: { isSealed } });
    assert.equal(
      verdict === 'fixed',
      Object.values(patch).every((sign) => sign === '+'),
    );
  });
});

test('with steady tests, what is said to fail never changes the verdict on a patch', async () => {
  const side = (signs) => fc.record(Object.fromEntries([...'abc'].map((name) => [name, fc.constantFrom(...signs)])));
  await check(side('+-'), side('++-~.'), fc.subarray([...'abcd'], { minLength: 1 }), (without, patch, lead) => {
    const world = { without, patches: [patch] };
    assert.equal(play({ ...world, lead }).verdict, play(world).verdict);
  });
});

test('a head start asks for the whole baseline only once a patch has had its whole run', () => {
  assert.deepEqual(play({ without: BUG, patches: [FIX], lead: ['b'] }).steps, [
    'baseline focused',
    'confirm focused',
    'patch',
    'retest focused',
    'verify',
    'baseline',
  ]);
});
