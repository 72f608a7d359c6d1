// Which tests have been flaky, from one run to the next. The tasks of a run share the record, so that a weekly hunt
// hears of what the nightly task met; each passes on the entries for the tests that it has.
import type { Result } from '../transcript/format.ts';
import type { Conclusion } from '../verify/evidence.ts';

const MAX_ENTRIES = 100;

type FlakeRecord = NonNullable<Result['flakeRecord']>;

export interface PastFlakes {
  suspects: FlakeRecord;
  firstSeed: number;
}

export const NO_PAST_FLAKES: PastFlakes = { suspects: [], firstSeed: 1 };

/** The seeds follow from when the earlier run started, so that each hunt tries new orders. */
export function pastFlakesIn(results: readonly Result[], started = ''): PastFlakes {
  const firstSeed = 1 + ((Date.parse(started) || 0) % 1_000_000);
  return { firstSeed, suspects: mergeRecords(results.map(({ flakeRecord }) => flakeRecord)) };
}

/** The most often flaky come first. */
function mergeRecords(records: readonly (FlakeRecord | undefined)[]): FlakeRecord {
  const entries = records.flatMap((record) => record ?? []).sort((a, b) => a.times - b.times);
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()].sort((a, b) => b.times - a.times);
}

export function nextRecord(
  earlier: FlakeRecord,
  { verdict, flakes = [], before }: Conclusion,
): FlakeRecord | undefined {
  const last = new Date().toISOString().slice(0, 10);
  const seen = flakes.map(({ id, name, conditions }) => {
    const known = earlier.find((entry) => entry.id === id);
    return { id, name, conditions: conditions ?? known?.conditions, times: (known?.times ?? 0) + 1, last };
  });
  const ids = new Set(before?.tests?.map(({ id }) => id));
  // A run that did not get to its tests says nothing of which there are.
  const isComplete = verdict !== 'error' && ids.size > 0 && !before?.tests?.some(({ kind }) => kind === 'made-up');
  const record = mergeRecords([earlier.filter(({ id }) => !isComplete || ids.has(id)), seen]);
  return record.length > 0 ? record.slice(0, MAX_ENTRIES) : undefined;
}
