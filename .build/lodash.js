// junit-report-builder imports all of lodash for two functions, which would cost every run about 20 ms.
const contents = `import forEach from 'lodash/forEach.js';
import isDate from 'lodash/isDate.js';
export default { forEach, isDate };`;

export const lodashPlugin = {
  name: 'lodash',
  setup(builder) {
    builder.onLoad({ filter: /[\\/]lodash[\\/]lodash\.js$/ }, () => ({ contents, resolveDir: process.cwd() }));
  },
};
