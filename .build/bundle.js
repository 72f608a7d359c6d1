// Builds dist/: one entry for the command, one for the Action, and chunks that load when they are needed.
import { existsSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { pagePlugin } from './page.js';

const entryPoints = { 'agent-run': 'src/cli/main.ts', action: 'src/action/main.ts' };

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, file]) => existsSync(file))),
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  plugins: [pagePlugin],
  logLevel: 'warning',
});
