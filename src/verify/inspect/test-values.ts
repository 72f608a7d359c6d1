import { joined } from '../../ecosystems/registry.ts';
import { failing, type SuiteRun, type TestCase } from '../../suite/suite-run.ts';
import type { Tree } from '../../workspace/tree.ts';

const MAX_TESTS = 50;
const TEST_START = new RegExp(`^\\s*(?:${joined(({ testStarts }) => testStarts).source})`);

/** The source and the messages of the failing tests, without titles and stack frames: where their values stand. */
export async function failingTestText(run: SuiteRun, tree: Tree): Promise<string> {
  const tests = failing(run).slice(0, MAX_TESTS);
  const sources = await Promise.all(tests.map((test) => sourceOf(test, tree)));
  const messages = tests.some((test) => test.message) ? tests.map((test) => test.message ?? '') : [run.output];
  const values = messages.map((text) => text.replace(/^\s*(at |File ").*|\S+\.\w+:\d+(:\d+)?/gm, ''));
  return [...new Set([...sources, ...values])].join('\n');
}

async function sourceOf({ file, line, name }: TestCase, tree: Tree): Promise<string> {
  const lines = (file ? await tree.read(file, 2_000_000) : undefined)?.toString().split('\n') ?? [];
  const title = name.split(/::| > |\//).at(-1) ?? name;
  const at = line ? line - 1 : lines.findIndex((text) => text.includes(title));
  if (at < 0) return '';
  const start = lines.findLastIndex((text, index) => index <= at && TEST_START.test(text));
  const next = lines.findIndex((text, index) => index > at && TEST_START.test(text));
  return lines.slice(Math.max(start, at - 30, 0), Math.min(next < 0 ? Infinity : next, at + 30)).join('\n');
}
