import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { readArguments } from '../../src/model/openai/arguments.ts';
import { keywordCalls } from '../../src/model/openai/keyword-calls.ts';
import { findCalls } from '../../src/model/openai/text-calls.ts';
import { TOOLS } from './models.js';

const CALL = { name: 'read_file', arguments: { file_path: '7', start_line: 3 } };
const JSON_CALL = JSON.stringify(CALL);
const SEEDED = { seed: 7, numRuns: 300 };

for (const [form, text] of Object.entries({
  tags: `<tool_call>\n${JSON_CALL}\n</tool_call>`,
  'a list in tags': `<tool_call>[${JSON_CALL}]</tool_call>`,
  'a fence, and an invented result': `\`\`\`json\n${JSON_CALL}\n\`\`\`\nThe file says hello.`,
  'bare JSON': JSON_CALL,
  Mistral: `[TOOL_CALLS][${JSON_CALL}]`,
  Llama: `<|python_tag|>${JSON_CALL.replace('arguments', 'parameters')}`,
  Python: "```\nread_file(file_path='7', start_line=3)\n```",
  JavaScript: 'read_file({\n  file_path: "7",\n  start_line: 3,\n})',
  XML: '<tool_call>\n<function=read_file>\n<parameter=file_path>\n7\n</parameter>\n<parameter=start_line>\n3\n</parameter>\n</function>\n</tool_call>',
})) {
  test(`a call is found in ${form}`, () => {
    assert.deepEqual(findCalls(`Let me look.\n${text}`, TOOLS), { prose: 'Let me look.', calls: [CALL] });
  });
}

test('JSON that names no tool stays text', () => {
  for (const text of [
    'The manifest is {"name": "demo", "version": "1"}.',
    'Use {"name": oops} there.',
    'read_file is a tool.',
    "It calls store.read_file(file_path='a'), read_file(path) and read_file(file_path='a' + b).",
  ]) {
    assert.deepEqual(findCalls(text, TOOLS), { prose: text, calls: [] });
  }
});

test('when one call is broken, none is made', () => {
  for (const text of [
    `${JSON_CALL}\n${JSON_CALL.slice(0, -3)}`,
    '<function=read_file><parameter=file_path>a',
    '<tool_call>read it',
  ]) {
    assert.equal(findCalls(text, TOOLS), undefined, text);
  }
});

test('slips with one meaning are mended', () => {
  assert.deepEqual(readArguments('{"a": "one\n\ttwo,\n}", "b": "it\\\'s", "c": [1,],\n}').args, {
    a: 'one\n\ttwo,\n}',
    b: "it's",
    c: [1],
  });
  assert.deepEqual(readArguments(JSON.stringify('{"a":1}')), { args: { a: 1 } });
  assert.deepEqual([readArguments(''), readArguments(undefined)], [{ args: {} }, { args: {} }]);
  for (const text of ['[1]', '7', 'null', '{"a": "half']) assert.ok(readArguments(text).malformed, text);
});

test('valid arguments are never changed, and no shorter part of them passes', () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'{}[],"\\\'\n a', '{"name":', '<function=', '</tool_call>') });
  const property = fc.property(fc.record({ content: tricky, more: fc.jsonValue() }), fc.nat(), (value, cut) => {
    const text = JSON.stringify(value, null, 1);
    const args = JSON.parse(text);
    assert.deepEqual(readArguments(text), { args });
    assert.ok(readArguments(text.slice(0, 1 + (cut % (text.length - 1)))).malformed);
    assert.deepEqual(findCalls(`<tool_call>{"name": "read_file", "arguments": ${text}}</tool_call>`, TOOLS).calls, [
      { name: 'read_file', arguments: args },
    ]);
    const [asCode] = keywordCalls(`read_file(content=${JSON.stringify(args.content)})`, TOOLS);
    assert.deepEqual(asCode.arguments, { content: args.content });
  });
  fc.assert(property, SEEDED);
});

test('any jumble of markup gives calls, its own text, or a refusal', () => {
  const unit = fc.constantFrom(
    ...'{}[]",:\\>\n',
    '{"name":',
    '"read_file"',
    '<function=',
    '</function>',
    '<parameter=',
    'read_file(',
    'a=',
    JSON_CALL,
  );
  const property = fc.property(fc.string({ unit }), (text) => {
    const found = findCalls(text, TOOLS);
    assert.ok(!found || (found.calls.length > 0 ? text.startsWith(found.prose) : found.prose === text));
  });
  fc.assert(property, SEEDED);
});
