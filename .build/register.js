// Lets tests and benchmarks import the source as it is: `node --import ./.build/register.js`.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import 'tsx';

// What esbuild has built in: `import text from './file' with { type: 'text' }`.
registerHooks({
  load(url, context, nextLoad) {
    if (context.importAttributes?.type !== 'text') return nextLoad(url, context);
    const text = JSON.stringify(readFileSync(new URL(url), 'utf8'));
    return { format: 'module', source: `export default ${text};`, shortCircuit: true };
  },
});
