import { quote } from '../../sandbox/quote.ts';
import type { Tracer } from '../ecosystem.ts';
import script from './trace.sh' with { type: 'text' };

const exactly = (name: string): string => `^${name.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')}$`;

export const tracer: Tracer = {
  compiles: true,
  fatal: /^panic: /m,
  files(tests) {
    const pattern = tests.map(({ path }) => path.slice(2).map(exactly).join('/')).join('|');
    return { 'trace.sh': `pattern=${quote(pattern)}\n${script}` };
  },
};
