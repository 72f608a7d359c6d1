/** Part of the Node probe. Mocha's runner has kept these events since long before version 5. */
export const MOCHA = String.raw`
let running = false;

function titlesOf(runnable) {
  return runnable.titlePath ? runnable.titlePath().filter(Boolean) : [runnable.fullTitle()];
}

function watchRunner(mocha) {
  if (runner !== 'mocha' || running) return;
  running = true;
  const reported = new WeakSet();
  const about = (test) => ({ path: [test.file || '', ...titlesOf(test)], name: titlesOf(test).join(' > '), file: test.file });

  function report(test, status, error) {
    const message = error && withValues(explain(error), error.showDiff === false ? {} : error);
    const { line } = (error && framesOf(error.stack).find(({ file }) => file === test.file)) || {};
    const found = { ...about(test), status, message, line };
    // A hook's failure stands for its suite; a second result for one test is an error that came after its end.
    if (test.type !== 'test' && status === 'failed') {
      const suite = test.parent && !test.parent.root && test.file ? titlesOf(test).slice(0, -1) : [];
      Object.assign(found, { kind: 'made-up', path: suite.length > 0 ? [test.file, ...suite] : [] });
    } else if (reported.has(test)) found.kind = 'made-up';
    reported.add(test);
    record(found);
  }

  mocha.on('start', () => {
    record({ begin: 'mocha' });
    for (const list of ['suites', 'tests']) mocha.suite[list] = mocha.suite[list].filter(({ file }) => !isLeftOut(file));
  });
  mocha.on('test', (test) => record({ ...about(test), running: test.title }));
  mocha.on('pass', (test) => report(test, 'passed'));
  mocha.on('pending', (test) => report(test, 'skipped'));
  mocha.on('fail', (test, error) => report(test, 'failed', error));
  mocha.on('end', () => {
    running = false;
    record({ end: true });
  });
}

watchers.push(
  { matches: (emitter, type) => type === 'pre-require' && emitter.suites, watch: () => runner || begin('mocha') },
  { matches: (emitter, type) => type === 'test end' && emitter.suite, watch: watchRunner },
);
`;
