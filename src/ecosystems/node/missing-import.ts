import { existsSync } from 'node:fs';
import path from 'node:path';
import { realPath } from '../../workspace/paths.ts';
import type { HostPackage, Missing, PackageSearch } from '../ecosystem.ts';
import type { SourceFiles } from '../source-files.ts';

const IMPORT =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@\w[\w.-]*\/)?\w[\w.-]*)(\/[^'"\s]*)?(?=['"\s])/;
const PROGRAM = /Cannot find module '[^']*node_modules\/((?:\.bin\/|@[\w.-]+\/)?[\w.-]+)/;

export async function missingImport(
  lines: string[],
  index: number,
  sources: SourceFiles,
  hasSetup: boolean,
): Promise<Missing | undefined> {
  const line = lines[index]!;
  const program = PROGRAM.exec(line)?.[1];
  if (program && !line.includes('imported from') && lines[index + 1] !== 'Require stack:') {
    return { name: program, isDeclared: false, nearby: [] };
  }
  const [, name, subpath] = IMPORT.exec(line) ?? [];
  // If the package is there, it is the path inside it that is wrong. What `setup` installed cannot be seen from here.
  if (!name || (subpath && (hasSetup || (await isInstalled(name, sources))))) return undefined;
  const declaration = new RegExp(`ependencies"\\s*:\\s*\\{[^}]*"${name.replaceAll('.', '\\.')}"\\s*:`);
  const isDeclared = await sources.anyHolds(sources.endingWith('package.json'), declaration);
  return { name, isDeclared, nearby: [line.replace(IMPORT, ''), ...lines.slice(index + 1, index + 3)] };
}

async function isInstalled(name: string, { tree, workdir }: SourceFiles): Promise<boolean> {
  const places = [workdir, '.'].map((folder) => path.posix.join(folder, 'node_modules', name, 'package.json'));
  return (await Promise.all(places.map((file) => tree.read(file)))).some(Boolean);
}

export function hostPackages({ namesIn, folders }: PackageSearch): HostPackage[] {
  const names = namesIn(/module|package|import/i).flatMap((name) => /^(@[^/]+\/)?\w[^/]*/.exec(name)?.[0] ?? []);
  const places = names.flatMap((name) => folders.map((folder) => path.join(folder, 'node_modules', name)));
  return places
    .filter((place) => existsSync(place))
    .map((place) => ({
      path: place,
      cure: `Install a copy in its place, as \`npm install --no-save --install-links ${realPath(place)}\` does`,
    }));
}
