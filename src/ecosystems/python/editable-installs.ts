import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Hosting } from '../../sandbox/hosting.ts';
import { isWithin } from '../../workspace/paths.ts';
import { entriesOf } from '../../workspace/walk.ts';

/** The files in which editable installs say where their code is. */
const EDITABLE_INSTALL = /(\.pth|\.egg-link|(^|\/)_+editable[^/]*\.py)$/;

export const hosting: Hosting = {
  holdsPaths: [EDITABLE_INSTALL, /(^|\/)pyvenv\.cfg$/],
  environments: ['pyvenv.cfg', 'conda-meta'],
  redirect(given, toolchains, roots) {
    const folders = [...editableFolders(toolchains, roots), given.PYTHONPATH].filter(Boolean);
    return folders.length > 0 ? { ...given, PYTHONPATH: folders.join(':') } : given;
  },
};

/**
 * The folders within `roots` from which the Pythons among `toolchains` import, through editable installs. With their
 * copies on PYTHONPATH, which comes first, Python imports the copy. Throws for an install that this cannot redirect.
 */
function editableFolders(toolchains: readonly string[], roots: readonly string[]): string[] {
  const isOurs = (path: string): boolean => roots.some((root) => isWithin(root, path));
  const folders = editableFiles(toolchains).flatMap((file) => {
    const text = readFileSync(file, 'utf8');
    const listed = text.split(/\r?\n/).filter(isOurs);
    const mapped = [...text.matchAll(/['"]([\w.]+)['"][:,] ['"](\/[^'"]+)['"]/g)].filter(([, , path]) => isOurs(path!));
    const found = mapped.map(([, name, path]) => {
      const source = path!.replace(/(\/__init__)?\.py$/, '');
      return basename(source) === name ? dirname(source) : undefined;
    });
    const isMentioned = roots.some((root) => text.includes(`${root}/`));
    if (found.includes(undefined) || (isMentioned && listed.length + found.length === 0)) {
      throw new Error(
        `With \`sandbox: none\` the tests run in a copy at another path, but the editable install ${file} would go on importing the original code. Use a virtualenv inside the project, or a sandbox.`,
      );
    }
    return [...listed, ...(found as string[])];
  });
  return [...new Set(folders)];
}

export function editableFiles(toolchains: readonly string[]): string[] {
  return toolchains.flatMap(sitePackages).flatMap((folder) => children(folder, EDITABLE_INSTALL));
}

/** A toolchain may be one Python, a folder of virtualenvs, or a version manager. */
function sitePackages(toolchain: string): string[] {
  const managed = ['', 'versions', 'envs', 'installs/python'].flatMap((name) => children(join(toolchain, name)));
  const libraries = [toolchain, ...[toolchain, ...managed].map((prefix) => join(prefix, 'lib'))];
  const versions = libraries.flatMap((folder) => children(folder, /^(python|pypy)\d/));
  return versions.flatMap((folder) => children(folder, /^(site|dist)-packages$/));
}

function children(folder: string, pattern = /./): string[] {
  return entriesOf(folder).flatMap(({ name }) => (pattern.test(name) ? [join(folder, name)] : []));
}
