import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { format } from 'prettier';
import * as z from 'zod';
import { taskFileSchema } from '../../src/task/schema.ts';
import { load } from './support.js';

const FILE = new URL('../../docs/task.schema.json', import.meta.url);

/** Tells an editor of the short forms that the loader takes too. */
function addShortForms({ jsonSchema: schema, path }) {
  if (schema.type === 'array') {
    const { description, ...list } = schema;
    for (const key of Object.keys(list)) delete schema[key];
    schema.anyOf = [list, list.items];
  }
  if (path.at(-2) === 'properties' && ['env', 'headers'].includes(path.at(-1)) && schema.type === 'object') {
    schema.additionalProperties = { type: ['string', 'number', 'boolean'] };
  }
}

test('docs/task.schema.json is current (UPDATE=1 rewrites it)', async () => {
  const made = z.toJSONSchema(taskFileSchema, { io: 'input', target: 'draft-7', override: addShortForms });
  const schema = { ...made, title: 'agent-run task file', patternProperties: { '^(\\$schema$|x-)': {} } };
  if (process.env.UPDATE)
    fs.writeFileSync(FILE, await format(JSON.stringify(schema), { parser: 'json', printWidth: 120 }));
  assert.deepEqual(JSON.parse(fs.readFileSync(FILE, 'utf8')), schema);
});

test('every example in the pages on task files and permissions loads', async () => {
  const pages = ['task-file', 'permissions'].map((name) => fs.readFileSync(new URL(`${name}.md`, FILE), 'utf8'));
  const examples = [...pages.join('').matchAll(/```yaml\n([^]*?)```/g)].map(([, source]) => source);
  assert.ok(examples.length >= 3);
  for (const source of examples) await load(source.replace(/workdir: [\w/]+/g, 'workdir: .'), { test: 'x' });
});
