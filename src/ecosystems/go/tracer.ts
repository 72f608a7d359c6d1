import { quote } from '../../sandbox/quote.ts';
import type { Tracer } from '../ecosystem.ts';
import script from './trace.sh' with { type: 'text' };

const exactly = (name: string): string => `^${name.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')}$`;

/** Coverage makes Go compile and link again, so only the packages that hold the tests are run. */
export const tracer: Tracer = {
  compiles: true,
  fatal: /^panic: /m,
  files(tests) {
    const pattern = tests.map(({ path }) => path.slice(2).map(exactly).join('/')).join('|');
    const packages = new Set(tests.map(({ path }) => path[1]!));
    return { 'trace.sh': `pattern=${quote(pattern)} packages=(${quote(...packages)})\n${script}` };
  },
};
