// Bundles the script and the styles that go inside every report.html.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`../src/report/page/${entry}`, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    target: ['chrome123', 'firefox121', 'safari17.5'],
  });
  return outputFiles[0].text;
}

export async function bundlePage() {
  const [script, style] = await Promise.all([bundle('main.ts'), bundle('style.css')]);
  return { script, style };
}

export const pagePlugin = {
  name: 'page',
  setup(builder) {
    builder.onLoad({ filter: /[\\/]report[\\/]page-assets\.ts$/ }, async () => ({
      contents: JSON.stringify(await bundlePage()),
      loader: 'json',
    }));
  },
};
