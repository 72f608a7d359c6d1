import { UsageError } from '../task/errors.ts';

/** Off the full hour, when GitHub is busiest and may drop scheduled runs. */
export const DEFAULT_SCHEDULE = '17 3 * * *';

const FIELDS = [
  { name: 'minute', least: 0, most: 59, words: '' },
  { name: 'hour', least: 0, most: 23, words: '' },
  { name: 'day of the month', least: 1, most: 31, words: '' },
  { name: 'month', least: 1, most: 12, words: 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC' },
  { name: 'day of the week', least: 0, most: 6, words: 'SUN MON TUE WED THU FRI SAT' },
];

/** GitHub only tells of a bad schedule after it is pushed, so it is checked here. */
export function parseSchedule(text: string): string {
  const values = text.trim().split(/\s+/);
  if (values.length !== FIELDS.length) {
    throw new UsageError(
      `--schedule must be five cron fields in quotes, such as "${DEFAULT_SCHEDULE}", not ${JSON.stringify(text)}.`,
    );
  }
  FIELDS.forEach((field, index) => {
    const value = values[index]!;
    if (value.split(',').every((part) => isRange(part, field))) return;
    throw new UsageError(
      `--schedule: ${JSON.stringify(value)} is not a ${field.name} (${field.least} to ${field.most}).`,
    );
  });
  if (/^(\*|\*\/[1-4])$/.test(values[0]!))
    throw new UsageError('--schedule: GitHub runs a workflow every 5 minutes at most.');
  return values.join(' ');
}

function isRange(part: string, { least, most, words }: (typeof FIELDS)[number]): boolean {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/[1-9]\d?)?$/.exec(part);
  if (!match) return false;
  const number = (word: string): number =>
    /^\d+$/.test(word) ? Number(word) : least + words.split(' ').indexOf(word.toUpperCase());
  const [from, to] = [number(match[1] ?? String(least)), number(match[2] ?? String(most))];
  return least <= from && from <= to && to <= most;
}
