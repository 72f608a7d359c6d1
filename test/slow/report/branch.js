// Real runs whose results depend on a repository's history, or on many runs.
import { BROKEN, edit, FIX, git, IMPORTS, project, run, WORKING, write } from '../../support/harness.js';

function commit(dir, subject, files) {
  git(write(dir, files), 'add', '-A');
  git(dir, 'commit', '-qm', subject);
  return dir;
}

/** A branch that breaks one test, off a base on which another fails. */
export function inherited() {
  const dir = project();
  git(dir, 'checkout', '-qb', 'topic');
  commit(dir, 'Add the half', {
    'src/half.js': 'export const half = (n) => n / 3;\n',
    'test/half.test.js': `${IMPORTS}import { half } from '../src/half.js';\ntest('halves', () => assert.equal(half(4), 2));\n`,
  });
  return run({ dir, task: { name: 'branch' }, args: ['--base', 'main'], turns: [edit('src/half.js', '/ 3', '/ 2')] });
}

export async function bisected() {
  const [dir, task] = [project({ 'src/sum.js': WORKING }), { name: 'nightly' }];
  const green = await run({ dir, task });
  commit(dir, 'Skip the header row', { 'src/sum.js': BROKEN });
  return run({ dir, task, args: ['--history', green.out], turns: [FIX] });
}
