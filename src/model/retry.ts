import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tokens } from '../transcript/format.ts';
import { addTokens } from '../transcript/result.ts';
import type { BackOff } from './back-off.ts';
import { joinNotes } from './history.ts';
import { ModelError, type ModelRequest, type Reply } from './model.ts';
import { Fault, flawOf, type Provider, type Transient } from './provider.ts';

/** The waits before the second and later attempts, in seconds. Those for a rate limit outlast its minute. */
const WAITS: Record<Transient, number[]> = {
  'rate-limit': [2, 4, 8, 16, 32, 60, 60],
  overload: [0.5, 1, 2, 4, 8, 16],
  outage: [0.5, 1, 2, 4, 8, 16],
  unreachable: [0.5, 1, 2],
  unusable: [0, 0],
};

/** An overload passes, so it is sat out at this pace until the caller's signal ends the request. */
const OVERLOAD_SECONDS = 30;

/** What every task's requests to one model share. */
interface Channel {
  id: string;
  provider: Provider;
  backOff: BackOff;
  /** The fault that spent this model's quota, once one has. */
  spent: () => Fault | undefined;
  onSpent: (fault: Fault) => void;
}

export async function completeWithRetries(channel: Channel, request: ModelRequest): Promise<Reply> {
  const { backOff } = channel;
  const { signal, onRetry } = request;
  // The classifier holds up a tool call, and its silence is only a denial, so it is not waited for long.
  const [attempts, longestWaitMs] = request.purpose === 'classifier' ? [2, 10_000] : [Infinity, 15 * 60_000];
  const faults: Fault[] = [];

  if (backOff.remainingMs > 0 && backOff.remainingMs <= longestWaitMs) {
    onRetry?.('The service asked an earlier request to wait', backOff.remainingMs);
  }
  for (;;) {
    const clear = channel.spent() || (await backOff.wait(longestWaitMs, signal));
    const pause = `The service asks for a pause of ${Math.ceil(backOff.remainingMs / 1000)} s more`;
    const obstacle = channel.spent() ?? (clear ? undefined : new Fault('rate-limit', pause));
    if (obstacle) throw failure(channel.id, obstacle, faults);

    const advice = faults.findLast(({ details }) => details.advice)?.details.advice;
    const outcome = await attempt(channel.provider, request, advice);
    if (!(outcome instanceof Fault))
      return { ...outcome, usage: billed(faults, outcome.usage) ?? outcome.usage, advice };
    faults.push(outcome);
    if (outcome.kind === 'quota' || outcome.kind === 'unpaid') channel.onSpent(outcome);

    const waitMs = nextWaitMs(faults);
    const isShared = outcome.kind === 'rate-limit' || outcome.kind === 'overload';
    if (isShared && waitMs) backOff.pause(waitMs);
    if (waitMs === undefined || waitMs > longestWaitMs || faults.length === attempts) {
      throw failure(channel.id, outcome, faults);
    }
    onRetry?.(outcome.message, waitMs);
    if (!isShared) await sleep(waitMs, undefined, { signal });
  }
}

function isTransient(kind: Fault['kind']): kind is Transient {
  return kind in WAITS;
}

/** The wait after the last of `faults`, or undefined when its kind has had its attempts. */
export function nextWaitMs(faults: readonly Fault[]): number | undefined {
  const last = faults.at(-1);
  if (!last || !isTransient(last.kind)) return undefined;
  const planned = WAITS[last.kind][faults.filter(({ kind }) => kind === last.kind).length - 1];
  const seconds = planned ?? (last.kind === 'overload' ? OVERLOAD_SECONDS : undefined);
  if (seconds === undefined) return undefined;
  const advised = last.details.waitMs;
  // The jitter never shortens what the service advised.
  if (advised) return Math.ceil(advised + Math.random() * Math.min(advised / 4, 2000));
  return Math.ceil(seconds * 1000 * (1 - Math.random() / 4));
}

/** One attempt, which ends when it stalls or the caller aborts, whatever the provider is waiting for. */
async function attempt(provider: Provider, request: ModelRequest, advice?: string): Promise<Reply | Fault> {
  request.signal?.throwIfAborted();
  const messages = joinNotes(advice ? [...request.messages, { role: 'user', text: advice }] : request.messages);
  const controller = new AbortController();
  const { signal } = controller;
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, provider.stallMs);
  request.signal?.addEventListener('abort', abort);
  try {
    const stalled = once(signal, 'abort').then(() => new Fault('outage', `No reply in ${provider.stallMs / 1000} s`));
    const outcome = await Promise.race([stalled, provider.attempt({ ...request, messages, signal })]);
    request.signal?.throwIfAborted();
    return outcome instanceof Fault ? outcome : (flawOf(outcome, request) ?? outcome);
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  } finally {
    clearTimeout(timer);
    request.signal?.removeEventListener('abort', abort);
  }
}

function failure(id: string, { kind, message }: Fault, faults: readonly Fault[]): ModelError {
  const after = faults.length > 1 ? `, after ${faults.length} attempts` : '';
  const reported = isTransient(kind) ? 'unavailable' : kind === 'unpaid' ? 'quota' : kind;
  return new ModelError(reported, `${id}${after}: ${message}`, billed(faults));
}

function billed(faults: readonly Fault[], start?: Tokens): Tokens | undefined {
  return faults.reduce((sum, { details: { usage } }) => (sum && usage ? addTokens(sum, usage) : (sum ?? usage)), start);
}
