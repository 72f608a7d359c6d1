// uvu has no events. It announces itself by a global, and binds each suite to its runner before it queues it.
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
  state,
  withValues,
} = require('./shared.cjs');

function watched({ name: title, handler }, suite, file) {
  const titles = suite ? [suite, title] : [title];
  const about = { path: [file, ...titles], name: titles.join(' > '), file };
  const run = async (context) => {
    record({ ...about, running: about.name });
    try {
      await handler(context);
      record({ ...about, status: 'passed' });
    } catch (error) {
      const text = explain(error);
      const values = { actual: error && error.actual, expected: error && error.expects };
      record({ ...about, status: 'failed', line: lineIn(text, file), message: withValues(text, values) });
      if (!excuses) throw error;
    } finally {
      record({ running: '' });
    }
  };
  return { name: title, handler: run };
}

function watchSuites() {
  begin('uvu');
  onExit((orderly) => orderly && record({ end: true }));
  const { bind } = Function.prototype;
  Function.prototype.bind = function (...args) {
    const [, suite, name] = args;
    if (this.name === 'runner' && suite && suite.bEach) {
      const file = callingFile();
      for (const list of ['tests', 'only'])
        suite[list] = isLeftOut(file) ? [] : suite[list].map((test) => watched(test, name, file));
    }
    return bind.apply(this, args);
  };
}

if (role === 'runners') {
  Object.defineProperty(global, 'UVU_QUEUE', {
    configurable: true,
    set(value) {
      Object.defineProperty(global, 'UVU_QUEUE', { value, writable: true, enumerable: true });
      if (!state.runner) watchSuites();
    },
  });
}
