// Results arrive as downloaded artifacts and restored caches, so nothing about them is taken on trust.
import { lstatSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { messageOf, UsageError } from '../task/errors.ts';
import { folderOf } from '../task/folder-name.ts';
import { checkName } from '../task/name.ts';
import { FORMAT_VERSION } from './format.ts';

const MAX_MEGABYTES = 64;
const MAX_DEPTH = 200;
const MAX_VALUES = 2_000_000;

/** Only the first issue is shown, and a huge damaged list would have one for each item. */
const FIRST_ISSUE_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Whether `name` is one plain folder name, which can lead nowhere else. */
export function isFolderName(name: string): boolean {
  try {
    checkName(name);
    return name !== '';
  } catch {
    return false;
  }
}

/** The path of one of a task's files, if it is there. A link could lead out of `dir`, so it counts as absent. */
export function taskFile(dir: string, task: string, name: string): string | undefined {
  if (!isFolderName(task)) return undefined;
  // Stored results may have the name unescaped.
  const folders = [folderOf(task), task].map((each) => path.join(dir, each));
  const folder = folders.find((each) => lstatSync(each, { throwIfNoEntry: false })?.isDirectory());
  if (!folder) return undefined;
  const file = path.join(folder, name);
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}

export function readStored(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file.');
    if (stats.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB.`);
    return readFileSync(file);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new UsageError(`Cannot read ${file}: ${missing ? 'there is no such file.' : messageOf(error)}`);
  }
}

/** `source` names the file, or the line of it, in any error. */
export function parseStored<Schema extends z.ZodType>(bytes: Buffer, schema: Schema, source: string): z.infer<Schema> {
  checkShape(bytes, source);
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes)) as typeof value;
  } catch {
    throw new UsageError(`${source} is damaged: it is not whole JSON.`);
  }
  const version = value?.version;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new UsageError(
      `${source} is in format version ${version}, and this agent-run reads version ${FORMAT_VERSION}. Open it with a newer agent-run.`,
    );
  }
  const parsed = schema.safeParse(value, FIRST_ISSUE_ONLY);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const where = issue?.path.length ? ` at ${issue.path.join('.')}` : '';
  throw new UsageError(`${source} is damaged${where}, or is not agent-run's: ${issue?.message}.`);
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Runs before the parser, in which a small file of nothing but brackets takes gigabytes. */
function checkShape(bytes: Buffer, source: string): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > MAX_DEPTH) throw new UsageError(`${source} is nested deeper than the limit of ${MAX_DEPTH}.`);
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA) values++;
  }
  if (values > MAX_VALUES) throw new UsageError(`${source} holds more than the limit of ${MAX_VALUES} values.`);
}
