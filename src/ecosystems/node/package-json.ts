// What npm, pnpm and Yarn have in common.
import { quote } from '../../sandbox/quote.ts';
import { admitData, entriesOf } from '../manifests.ts';
import type { Dependency, PackageManager } from '../package-manager.ts';
import { file } from '../paths.ts';

const LISTS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
/** A version range, and nothing that npm would take for a tag, a path, a URL or a tarball. */
const RANGE = /^(?!.*\.(tgz|tar|gz)\b)([~^<>= ]*v?\d|\*)[\w.+*~^<>=| -]*$/i;
const VERSIONED = /^(\w*[dD]ependencies|(pnpm\.)?overrides|resolutions)\./;

const parse = (text: string): Record<string, unknown> =>
  JSON.parse(text.replace(/^\uFEFF/, '')) as Record<string, unknown>;

/** `name@1.2.3`, where the name may begin with `@`. */
export function splitVersion(text: string): Dependency {
  const at = text.indexOf('@', 1);
  return { name: text.slice(0, at), version: text.slice(at + 1) };
}

export const packageJson = {
  manifest: file(/package\.json/),
  workspace: /"workspaces"\s*:/,
  names: NAME,
  versions: RANGE,
  declared: (manifest) =>
    LISTS.flatMap((list) => entriesOf(parse(manifest)[list])).map(([name, range]) => ({
      name,
      version: String(range),
    })),
  declare(manifest, { name, version, dev }) {
    const data = parse(manifest);
    const holds = (list: string): boolean => entriesOf(data[list]).some(([key]) => key === name);
    const list = LISTS.find(holds) ?? (dev ? 'devDependencies' : 'dependencies');
    const entries = entriesOf(data[list]);
    const next = entries.findIndex(([key]) => key.localeCompare(name, 'en') > 0);
    const place = holds(list) || next < 0 ? entries.length : next;
    data[list] = Object.fromEntries(entries.toSpliced(place, 0, [name, version]));
    const text = JSON.stringify(data, null, /^[ \t]+(?=")/m.exec(manifest)?.[0] ?? 2);
    return text.replaceAll('\n', manifest.includes('\r\n') ? '\r\n' : '\n') + manifest.slice(manifest.trimEnd().length);
  },
  admit: (manifest) =>
    admitData(manifest, {
      parse,
      stringify: (data) => JSON.stringify(data, null, 2),
      decisive: /^(\w*[dD]ependencies(Meta)?|overrides|resolutions|pnpm|workspaces|packageManager)$/,
      isAdmitted: (path, value) =>
        VERSIONED.test(path)
          ? typeof value === 'string' && RANGE.test(value) && !/[/.]\.\.\//.test(path)
          : path.startsWith('peerDependenciesMeta.'),
    }),
  registries: `{ npm config list; cat .yarnrc* ~/.yarnrc*; env; } 2>/dev/null | grep -i registry
    echo https://registry.npmjs.org https://registry.yarnpkg.com`,
  locate: ({ name }) => `until [ -d node_modules/${quote(name)} ] || [ "$PWD" = / ]; do cd ..; done
    realpath -e node_modules/${quote(name)} node_modules/@types/${quote(name.replace('@', '').replace('/', '__'))}`,
  declarations: [/\.d\.[cm]?ts$/, /(?<!\.min)\.[cm]?js$/],
} satisfies Partial<PackageManager>;
