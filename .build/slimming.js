// Lighter stand-ins for two modules that would each cost every run about 20 ms.
const STAND_INS = [
  {
    // junit-report-builder imports all of lodash for two functions.
    filter: /[\\/]lodash[\\/]lodash\.js$/,
    contents: `import forEach from 'lodash/forEach.js';
      import isDate from 'lodash/isDate.js';
      export default { forEach, isDate };`,
  },
  {
    // yargs loads Unicode's tables to lay out the help, which is plain ASCII.
    filter: /[\\/]string-width[\\/]index\.js$/,
    contents: 'export default (text) => text.length;',
  },
];

export const slimmingPlugin = {
  name: 'slimming',
  setup(builder) {
    for (const { filter, contents } of STAND_INS)
      builder.onLoad({ filter }, () => ({ contents, resolveDir: process.cwd() }));
  },
};
