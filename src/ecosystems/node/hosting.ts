import { join } from 'node:path';
import type { Hosting } from '../../sandbox/hosting.ts';
import type { Environment, Task } from '../../task/task.ts';
import type { Mask } from '../../workspace/mask.ts';
import { isWithin, lineage } from '../../workspace/paths.ts';
import { textIn } from '../../workspace/walk.ts';

const UNATTENDED = {
  npm_config_update_notifier: 'false',
  // A task runner's cached pass says nothing of a patch, and Turborepo's strict environment would hide the probes.
  TURBO_FORCE: 'true',
  TURBO_ENV_MODE: 'loose',
  TURBO_DAEMON: 'false',
  NX_SKIP_NX_CACHE: 'true',
  NX_DAEMON: 'false',
};
/** npm would spend 70 seconds on finding out that there is no network. */
const OFFLINE = { npm_config_fetch_retries: '0' };

export const hosting: Hosting = {
  variables: (network) => ({ ...UNATTENDED, ...(!network && OFFLINE) }),
  settings: withPnpmStore,
  holdsPaths: [/(^|\/)node_modules\/(\.bin\/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/],
};

/**
 * pnpm keeps its store on the project's mount, so in a sandbox it would move it into the project, and refuse what was
 * installed from the old one. These settings of the home folder name the store that it uses outside.
 */
function withPnpmStore(settings: Mask, { root, workdir }: Task, env: Environment, home: string): Mask {
  const pnpmHome = env.PNPM_HOME || join(home, '.local/share/pnpm');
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
