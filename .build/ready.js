// Lets `npm run demo` and `npm test` work in a fresh clone: installs the packages unless they are there, then builds.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/.package-lock.json')) {
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['ci', ...flags], { stdio: 'inherit' });
}
await import('./bundle.js');
