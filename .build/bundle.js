// Builds dist/: one entry for the command, one for the Action, and chunks that load when they are needed.
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';
import { pagePlugin } from './page.js';

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { 'agent-run': 'src/cli/main.ts', action: 'src/action/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  // GitHub runs Actions on its own Node.
  target: 'node24',
  legalComments: 'none',
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  alias: { 'junit-report-builder': 'junit-report-builder/dist/index.es.js' },
  plugins: [pagePlugin],
  logLevel: 'warning',
});
writeFileSync('dist/LICENSES.txt', licencesOf(metafile));
