import assert from 'node:assert/strict';
import { UsageError } from '../../src/task/errors.ts';
import { loadTasks } from '../../src/task/load.ts';
import { folder, write } from '../support/harness.js';

export const loadFrom = (cwd, inputs, flags = {}) => loadTasks(inputs, { cwd, env: {}, flags });

/** The tasks of one file, job.yaml, in a folder that is no repository. */
export const load = (source, flags) => loadFrom(write(folder(), { 'job.yaml': source }), ['job.yaml'], flags);

/** The lines of the UsageError that `loading` must end in. */
export async function errorsOf(loading) {
  const error = await loading.then(
    () => assert.fail('it was accepted'),
    (error) => error,
  );
  assert.ok(error instanceof UsageError, error.stack);
  return error.message.split('\n');
}
