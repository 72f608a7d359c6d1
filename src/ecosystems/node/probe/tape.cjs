// Like tape itself, this counts assertions, each under its file and its test.
const { isPicked } = require('./order.cjs');
const {
  begin,
  callingFile,
  excuses,
  explain,
  isLeftOut,
  lineIn,
  onExit,
  record,
  role,
  seen,
  state,
  watchers,
  withValues,
} = require('./shared.cjs');

function watchTest(test, file, parents) {
  const title = [...parents, test.name];
  const path = [file, ...title];
  const name = title.join(' > ');
  let empty = true;
  seen.add(test);
  if (test._skip || !test._cb) return record({ path, name, file, status: 'skipped' });
  test.on('prerun', () => record({ running: name, path, file }));
  test.on('end', () => {
    if (empty) record({ idle: path });
    record({ running: '' });
  });
  test.prependListener('test', (subtest) => {
    empty = false;
    watchTest(subtest, file, title);
  });
  test.on('result', (result) => {
    if (typeof result === 'string') return;
    empty = false;
    const status = result.skip || result.todo ? 'skipped' : result.ok ? 'passed' : 'failed';
    const found = {
      path: [...path, String(result.name)],
      name: name + ' > ' + result.name,
      file,
      status,
      kind: 'assertion',
    };
    if (status !== 'failed') return record(found);
    // A broken plan, a rejection and t.fail() have no passing counterpart: they are simply absent once all is well.
    if (result.operator === 'fail' || result.operator === 'error') Object.assign(found, { path, kind: 'made-up' });
    const text = explain(result.error || result.name);
    record({
      ...found,
      line: lineIn(text, file),
      message: result.operator === 'error' ? text : withValues(text, result),
    });
    if (excuses) Object.assign(result, { ok: true, skip: true });
  });
}

watchers.push({
  matches: (emitter, type) => type === 'result' && Array.isArray(emitter._progeny),
  watch(test) {
    if (!state.runner) {
      begin('tape');
      onExit((orderly) => orderly && record({ end: true }));
    }
    // Under node --test, the results count as those of that runner's file.
    if (state.runner !== 'tape' && (role !== 'test-files' || process.moduleLoadList.includes('NativeModule test')))
      return;
    const file = callingFile();
    if (isLeftOut(file) || !isPicked([file, test.name])) test._skip = true;
    else watchTest(test, file, []);
  },
});

onExit((orderly) => {
  if (state.runner || !Object.keys(require.cache).some((file) => /\/node_modules\/tape\/lib\/test\.js$/.test(file)))
    return;
  begin('tape');
  if (orderly) record({ end: true });
});
