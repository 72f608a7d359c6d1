import { parse, stringify } from 'yaml';
import { entriesOf, valueAt } from '../manifests.ts';
import type { PackageManager } from '../package-manager.ts';
import { packageJson, splitVersion } from './package-json.ts';

const isModern = (lockfile: string): boolean => /^__metadata:/m.test(lockfile);
const CLASSIC_INSTALL = 'yarn install --ignore-scripts --non-interactive --no-progress';

export const yarnClassic: PackageManager = {
  ...packageJson,
  name: 'Yarn',
  lockfiles: ['yarn.lock'],
  writes: (lockfile) => !isModern(lockfile),
  locked: (lockfile) =>
    [...lockfile.matchAll(/^"?(@?[^@\s]+)@.*\r?\n +version "(.*)"/gm)].map(([, name, version]) => ({
      name: name!,
      version: version!,
    })),
  sources: (lockfile) => [...lockfile.matchAll(/\bresolved"?:?\s+"?([^"\s]+)/g)].map(([, address]) => address!),
  // Yarn 1 cannot lock without installing, so the packages go to a throwaway folder.
  lock: () => `${CLASSIC_INSTALL} --modules-folder "$(mktemp -d)/node_modules" --no-bin-links`,
  install: () => ({ online: `${CLASSIC_INSTALL} --frozen-lockfile` }),
  outOfStep: /Your lockfile needs to be updated/,
};

/** A registry's package, perhaps with one of Yarn's built-in patches. */
const FROM_REGISTRY =
  /^(npm:[\w.+-]+|patch:(@[\w.-]+\/)?[\w.-]+@npm%3A[\w.+-]+#(optional!|~)?builtin<[\w/-]+>(::[\w=&.-]+)?)$/;

const resolutionsIn = (lockfile: string): ReturnType<typeof splitVersion>[] =>
  entriesOf(parse(lockfile))
    .filter(([key]) => key !== '__metadata')
    .map(([, entry]) => splitVersion(String(valueAt(entry, 'resolution'))));

export const yarn: PackageManager = {
  ...packageJson,
  name: 'Yarn',
  lockfiles: ['yarn.lock'],
  writes: isModern,
  locked: (lockfile) =>
    resolutionsIn(lockfile).flatMap(({ name, version }) => {
      const [, number] = /^npm:([^:]+)/.exec(version) ?? [];
      return number ? [{ name, version: number }] : [];
    }),
  sources: (lockfile) =>
    resolutionsIn(lockfile)
      .filter(({ version }) => !FROM_REGISTRY.test(version))
      .map(({ version }) => decodeURIComponent(version.replace(/^npm:[\w.+-]+::__archiveUrl=/, ''))),
  // Plugins and constraints run after an install, and may load what it installed.
  settings: {
    '.yarnrc.yml': (text) =>
      stringify(
        Object.fromEntries(entriesOf(parse(text)).filter(([key]) => !/^(plugins|enableConstraintsChecks)$/.test(key))),
      ),
  },
  env: {
    // Yarn runs a package's own code to resolve an `exec:` dependency. All that it starts has this variable.
    NODE_OPTIONS: '--import=data:text/javascript,if(process.env.BERRY_BIN_FOLDER)process.exit(1)',
    YARN_ENABLE_SCRIPTS: '0',
    YARN_ENABLE_TELEMETRY: '0',
    YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
  },
  lock: () => 'yarn install --mode=update-lockfile',
  install: () => ({ online: 'yarn install --immutable --mode=skip-build' }),
  outOfStep: /YN0028/,
};
