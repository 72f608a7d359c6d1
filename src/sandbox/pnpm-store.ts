import { join } from 'node:path';
import type { Task } from '../task/task.ts';
import type { Mask } from '../workspace/mask.ts';
import { isWithin, lineage } from '../workspace/paths.ts';
import { textIn } from '../workspace/walk.ts';

/**
 * pnpm keeps its store on the project's mount, so in a sandbox it would move it into the project, and refuse what was
 * installed from the old one. These settings of the home folder name the store that it uses outside.
 */
export function withPnpmStore(settings: Mask, { root, workdir }: Task, pnpmHome: string): Mask {
  const folders = lineage(join(root, workdir)).filter((folder) => isWithin(root, folder));
  const installed = folders.map((folder) => textIn(join(folder, 'node_modules/.modules.yaml'))).join('\n');
  const store = /^\s*"?storeDir"?: ["']?(\/.*)\/v\d+["',]*$/m.exec(installed)?.[1] ?? join(pnpmHome, 'store');
  if ([...settings.values()].some((text) => /^store-?dir\b/im.test(String(text)))) return settings;
  // The second file is that of pnpm 11 and later.
  const lines = {
    '.config/pnpm/rc': `store-dir=${store}`,
    '.config/pnpm/config.yaml': `storeDir: ${JSON.stringify(store)}`,
  };
  const files = Object.entries(lines).map(
    ([file, line]) => [file, `${String(settings.get(file) ?? '')}${line}\n`] as const,
  );
  return new Map([...settings, ...files]);
}
