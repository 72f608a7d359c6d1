import { basename, dirname, join } from 'node:path';
import { textIn } from '../../workspace/walk.ts';
import type { HostPackage, PackageSearch } from '../ecosystem.ts';
import { editableFiles } from './editable-installs.ts';

/** Where editable installs lead, in the tree's virtualenvs and in the Pythons on PATH. */
export function hostPackages({ namesIn, tree, hostPath }: PackageSearch): HostPackage[] {
  const modules = namesIn(/No module named/).flatMap((name) => /^\w+/.exec(name)?.[0] ?? []);
  if (modules.length === 0) return [];
  const pythons = [...tree.virtualenvs.map((folder) => join(tree.root, folder)), ...hostPath.split(':').map(dirname)];
  return editableFiles(pythons)
    .flatMap((file) => textIn(file).match(/^\/.+|(?<=: ['"])\/[^'"]+/gm) ?? [])
    .flatMap((path) => modules.map((name) => (basename(path) === name ? path : join(path, name))))
    .flatMap((path) => [path, `${path}.py`])
    .map((path) => ({ path, cure: 'Install its package without `-e`' }));
}
