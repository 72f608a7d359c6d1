// The kinds of value in a task file. Each takes the spellings that can mean only one thing.
import * as z from 'zod';
import { parseDuration } from './duration.ts';
import { messageOf } from './errors.ts';

/** Node's timers overflow a little above this. */
const MAX_DURATION_MS = 500 * 3_600_000;
const SWITCHES = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads a string with `read` before `schema` checks it. */
const fromString = <Schema extends z.ZodType>(
  read: (text: string) => unknown,
  schema: Schema,
): z.ZodPreprocess<Schema> => z.preprocess((value) => (typeof value === 'string' ? read(value.trim()) : value), schema);

export const text = z.string().trim().min(1, 'must not be empty');

/** These characters come with text that was copied from a page, and bash takes them for letters. */
export const command = text
  .regex(/^[^\u00a0\u200b]*$/, 'holds a no-break or zero-width space. Type the command again')
  .regex(/^(?![“”‘’])/, 'starts with a typographic quote. Use straight quotes, or none');

/** A glob that is mistyped in these ways would silently match nothing. */
export const glob = text
  .regex(/^(?![^]*(, |\n))/, 'holds several globs. Write a list: [a, b]')
  .regex(/^(?![^]*\\\w)/, 'must separate folders with /');

/** Text that YAML may have taken for a number, a boolean or nothing. */
export const scalar = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : (value ?? '')),
  z.string(),
);

export const boolean = fromString((typed) => SWITCHES.get(typed.toLowerCase()) ?? typed, z.boolean());

export const number = (schema: z.ZodNumber): z.ZodPreprocess<z.ZodNumber> =>
  fromString(
    (typed) => (/^\d+(_\d{3})*(\.\d+)?(e[+-]?\d+)?$/i.test(typed) ? Number(typed.replaceAll('_', '')) : typed),
    schema,
  );

export const choice = <const Name extends string>(names: readonly Name[]): z.ZodType<Name> =>
  fromString((typed) => typed.toLowerCase().replace(/[_ ]/g, '-'), z.enum(names));

const NEEDS_UNIT = 'must be a time with its unit, such as 90s, 20m or 1h30m';
export const duration = z
  .string(NEEDS_UNIT)
  .transform(parseDuration)
  .pipe(z.number(NEEDS_UNIT).positive('must be longer than 0s').max(MAX_DURATION_MS, 'must be at most 500h'));

/** One value stands for a list of one. */
export const list = <Item extends z.ZodType>(item: Item): z.ZodPreprocess<z.ZodArray<Item>> =>
  z.preprocess((value) => [value].flat(), z.array(item));

/** Text that `parse` takes without throwing. */
export const parsedBy = (parse: (text: string) => unknown): z.ZodString =>
  text.superRefine((value, context) => {
    try {
      if (value) parse(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: `${JSON.stringify(value)} ${messageOf(error)}` });
    }
  });

type Section<Shape> = { [Key in keyof Shape]?: z.output<Shape[Key]> };

/** A mapping whose keys are all optional. A key with no value is as good as absent. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Section<Shape>> {
  const keys = Object.keys(shape);
  const isSet = ([key, value]: [string, unknown]): boolean => value != null || !keys.includes(key);
  // The message of an unknown key carries the valid ones to `describeIssue`.
  const error: z.core.$ZodErrorMap = (issue) => (issue.code === 'unrecognized_keys' ? keys.join(' ') : undefined);
  return z.preprocess(
    (value) => (isMapping(value) ? Object.fromEntries(Object.entries(value).filter(isSet)) : value),
    z.strictObject(shape, { error }).partial(),
  ) as never;
}
