import path from 'node:path';
import type { InlineTests } from '../ecosystem.ts';
import type { TestCase } from '../tally.ts';

const NAMED_AS_TEST = /^(?:@.*\n)*(?:(?:async )?def test_|class (?:Test\w*\b|\w+\(.*TestCase\))).*(?:\n+[ \t)].*)*/gm;
const EXAMPLE = /^[ \t]*>>> .*(?:\n(?![ \t]*(?:"""|'''))[ \t]*\S.*)*/gm;
const ASSERTS = /\bassert|\bpytest\./;

/** Product code named like a test, such as `test_connection`, returns a value. A test does not. */
function mayBeTest(code: string): boolean {
  return /^class /m.test(code) ? /TestCase\)|\bdef test/.test(code) : !/^ {1,4}return \S/m.test(code);
}

export function declaresTests(text: string, collected: readonly TestCase[], isNamed: boolean): boolean {
  const isDeclared = ({ path: names, file = '' }: TestCase): boolean => {
    const [name] = names.at(-1)!.split('[');
    // A module's doctest is named after the module, as one of its functions may be.
    return name !== path.parse(file).name && text.includes(`def ${name}(`);
  };
  if (collected.some(isDeclared)) return true;
  // The tests may be inherited or generated.
  if (isNamed && collected.some(({ kind }) => !kind) && !text.includes('>>> ')) return true;
  return (
    isNamed &&
    (/^(assert\b|(import|from) (pytest|unittest)\b)/m.test(text) || (text.match(NAMED_AS_TEST) ?? []).some(mayBeTest))
  );
}

export function inlineTests(file: string, text: string, isCollected: boolean): InlineTests | undefined {
  if (!/\.(py|rst|md|txt)$/.test(file)) return undefined;
  const tests = (text.match(NAMED_AS_TEST) ?? []).filter((code) =>
    /^class /m.test(code) ? mayBeTest(code) : isCollected || (mayBeTest(code) && ASSERTS.test(code)),
  );
  return { tests, examples: text.match(EXAMPLE) ?? [] };
}
