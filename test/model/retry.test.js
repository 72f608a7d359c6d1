import assert from 'node:assert/strict';
import test from 'node:test';
import { Fault } from '../../src/model/provider.ts';
import { nextWaitMs } from '../../src/model/retry.ts';
import { ASK, failure, firstRetry, gemini, JUDGE } from './models.js';

const error = (status, message, more) => ({ status, error: { message, ...more } });
const quota = (retryDelay, ...ids) =>
  error(429, 'Quota exceeded', {
    details: [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: ids.map((quotaId) => ({ quotaId })) },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay },
    ],
  });
const PER_MINUTE = 'GenerateRequestsPerMinutePerProjectPerModel';
const PER_DAY = 'GenerateRequestsPerDayPerProjectPerModel-FreeTier';

for (const [name, fault, least, most, pattern] of [
  ['RetryInfo', quota('45s', PER_MINUTE), 45_000, 47_000, /rate limit/],
  ['Retry-After', { ...error(429, 'Slow down'), headers: { 'retry-after': '8' } }, 8000, 10_000, /Slow down/],
  ['a hint in the message', error(429, 'limit: 0.5 a second. Please retry in 12.5s.'), 12_500, 14_500, /429/],
  ['a bare 429', error(429, 'Resource exhausted'), 1500, 2000, /429/],
  [
    'credit held by requests in flight',
    error(402, 'Wait', { reason: 'in_flight_budget_exhausted' }),
    1500,
    2000,
    /402/,
  ],
  ['402 with Retry-After', { ...error(402, 'Wait'), headers: { 'retry-after': '120' } }, 120_000, 122_000, /402/],
  ['503', error(503, 'Overloaded'), 375, 500, /busy.*Overloaded/],
  ['500', error(500, 'Internal'), 375, 500, /failed.*Internal/],
  ["a gateway's page", { status: 502, body: '<html>\nBad gateway' }, 375, 500, /502: <html> Bad gateway/],
  ['a page with status 200', { body: '<html>Log in' }, 375, 500, /not a JSON object/],
  ['an error with status 200', { body: { error: { code: 503, message: 'Upstream' } } }, 375, 500, /Upstream/],
  ['a dropped connection', 'drop', 375, 500, /connection to .* failed/],
  ['a torn reply', 'tear', 375, 500, /connection to .* failed/],
]) {
  test(`${name} sets the wait before the next attempt`, async (t) => {
    const { reason, waitMs } = await firstRetry((await gemini(t, { fault: () => fault })).model);
    assert.match(reason, pattern);
    assert.ok(waitMs >= least && waitMs <= most, `${waitMs} ms`);
  });
}

for (const [name, fault, kind, pattern] of [
  ['a bad key', error(400, 'API key not valid.'), 'configuration', /API key not valid.*Check GEMINI_API_KEY/],
  ['401', error(401, 'Unauthenticated'), 'configuration', /Check GEMINI_API_KEY/],
  ['403', error(403, 'Permission denied'), 'configuration', /Permission denied/],
  ['an unknown model', error(404, 'Not found'), 'configuration', /^gemini-4-hydrogen: No such model/],
  ['a redirect', { status: 307, headers: { location: '/elsewhere' }, body: '' }, 'configuration', /elsewhere/],
  ['an overflow', error(400, 'The input token count (2000000) exceeds the maximum'), 'overflow', /too long/],
  ['413', { status: 413, body: 'Too large' }, 'overflow', /too long/],
  ['an invalid request', error(400, 'Corrupted thought signature'), 'refused', /Corrupted/],
  ['an endless reply', { body: ' '.repeat(17 << 20) }, 'refused', /larger than 16 MB/],
]) {
  test(`${name} is an error after one request`, async (t) => {
    const { model, requests } = await gemini(t, { fault: () => fault });
    await failure(model.complete(ASK), kind, pattern);
    assert.equal(requests.length, 1);
  });
}

for (const [name, fault, isAccountWide] of [
  ['a daily quota beside a per-minute one', quota('2s', PER_MINUTE, PER_DAY), false],
  ['a limit of 0', error(429, 'Quota exceeded, limit: 0. Please retry in 3s.'), false],
  ['a wait of hours', quota('7200s'), false],
  ['402', error(402, 'Prepayment is used up'), true],
  ["Gemini's spending cap", error(429, 'Your project has exceeded its monthly spending cap.'), true],
  ["OpenAI's spending cap", error(429, 'Limit reached', { code: 'project_spend_limit_exceeded' }), true],
  ["Anthropic's spending cap", error(400, 'You have reached your specified workspace API usage limits.'), true],
  ["Anthropic's empty account", error(400, 'Your credit balance is too low to access the API.'), true],
]) {
  test(`after ${name}, calls fail with no request`, async (t) => {
    const { model, models, requests } = await gemini(t, { fault: ({ number }) => number === 0 && fault });
    await failure(model.complete(ASK), 'quota', /quota is spent|no credit/);
    await failure(models(model.id).complete(ASK), 'quota', /quota is spent|no credit/);
    assert.equal(requests.length, 1);

    await models('gemini-3.5-flash-lite')
      .complete(JUDGE)
      .catch(() => {});
    assert.equal(requests.length, isAccountWide ? 1 : 2);
  });
}

test('each kind of fault but an overload has a bounded number of attempts, and those for a rate limit outlast a minute', () => {
  const waits = (kind, faults = [new Fault(kind, '')]) => {
    const ms = nextWaitMs(faults);
    return ms === undefined ? [] : [ms, ...waits(kind, [...faults, faults[0]])];
  };
  const kinds = ['rate-limit', 'outage', 'unreachable', 'unusable', 'refused'];
  assert.deepEqual(
    kinds.map((kind) => waits(kind).length + 1),
    [8, 7, 4, 3, 1],
  );
  assert.ok(waits('rate-limit').reduce((sum, ms) => sum + ms) > 60_000);
});

test('an overload is sat out for as long as it lasts', async (t) => {
  const busy = { ...error(503, 'Overloaded'), headers: { 'retry-after': '0.001' } };
  const { model } = await gemini(t, { fault: ({ number }) => number < 11 && busy });
  await model.complete(ASK);
  const waitMs = nextWaitMs(Array(100).fill(new Fault('overload', '')));
  assert.ok(waitMs > 20_000 && waitMs <= 30_000);
});

test('a service that never recovers ends in an error that counts the attempts', async (t) => {
  const { model, requests } = await gemini(t, { fault: () => quota('0.001s', PER_MINUTE) });
  await failure(model.complete(ASK), 'unavailable', /after 8 attempts: The rate limit/);
  assert.equal(requests.length, 8);
});

test('tasks share one pause, and leave it one at a time', async (t) => {
  const { model, models, requests } = await gemini(t, {
    fault: ({ number }) => number === 0 && quota('0.3s', PER_MINUTE),
  });
  await firstRetry(model);
  await Promise.all([1, 2, 3].map(() => models(model.id).complete(ASK)));
  const since = requests.slice(1).map(({ at }) => at - requests[0].at);
  assert.ok(since[0] >= 295 && since[1] >= 545 && since[2] >= 795, `${since}`);
});

test('a judge tries twice', async (t) => {
  const { model, requests } = await gemini(t, {
    fault: () => ({ ...error(500, 'No'), headers: { 'retry-after': '0.01' } }),
  });
  await failure(model.complete(JUDGE), 'unavailable', /after 2 attempts/);
  assert.equal(requests.length, 2);
});

test('a judge sits out no long pause, and sends nothing during one', async (t) => {
  const { model, requests } = await gemini(t, { fault: () => quota('45s', PER_MINUTE) });
  await failure(model.complete(JUDGE), 'unavailable', /rate limit/);
  await failure(model.complete(JUDGE), 'unavailable', /asks for a pause/);
  assert.equal(requests.length, 1);
});
