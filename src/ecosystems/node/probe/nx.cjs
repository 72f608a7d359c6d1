// Nx's executors start Jest and Vitest through their APIs, where there is no command line to add a reporter to.
const Module = require('module');
const { join } = require('path');
const JestReporter = require('./jest.cjs');
const { begin, focus, record, script, state } = require('./shared.cjs');
const VitestReporter = require('./vitest.cjs');

async function watched(name, Reporter, run) {
  begin(name);
  const result = await run();
  if (!Reporter.started) record({ end: true });
  return result;
}

const withJestReporter = (jest) => ({
  ...jest,
  runCLI(config, projects) {
    globalThis[Symbol.for('agent-run.reporter')] = JestReporter;
    const reporters = [...(config.reporters || ['default']), join(__dirname, 'reporter.cjs')];
    const filter = focus && { filter: join(__dirname, 'filter.cjs'), passWithNoTests: true };
    return watched('jest', JestReporter, () => jest.runCLI({ ...config, ...filter, reporters, bail: 0 }, projects));
  },
});

const withVitestReporter = (vitest) => ({
  ...vitest,
  startVitest(mode, files, options) {
    const reporters = [...options.reporters, new VitestReporter()];
    return watched('vitest', VitestReporter, () => vitest.startVitest(mode, files, { ...options, reporters }));
  },
});

if (/\/(\.bin\/nx$|node_modules\/nx\/)/.test(script) && !state.runner) {
  process.argv = process.argv.filter((word) => !/^--nx-?bail(=|$)/i.test(word));
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const loaded = load.call(this, request, parent, ...rest);
    if (!parent || !/\/(vitest|jest)\.impl\.js$/.test(parent.filename)) return loaded;
    if (request === 'jest') return withJestReporter(loaded);
    if (!request.endsWith('/executor-utils')) return loaded;
    return { ...loaded, loadVitestDynamicImport: () => loaded.loadVitestDynamicImport().then(withVitestReporter) };
  };
}
