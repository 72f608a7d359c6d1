import path from 'node:path';
import type { Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';

const NODE_IMPORT =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@\w[\w.-]*\/)?\w[\w.-]*)(\/[^'"\s]*)?(?=['"\s])/;
const NODE_PROGRAM = /Cannot find module '[^']*node_modules\/((?:\.bin\/|@[\w.-]+\/)?[\w.-]+)/;
const PYTHON_IMPORT = /No module named '?(\w+)'?$/;
const SOURCE_FILE = /[^\s'"(]+\.(?:[cm]?[jt]sx?|py)\b/g;
const NOT_THE_PROJECTS_SOURCE = /(^|[/._-])(tests?|specs?|__tests__|conftest|config|node_modules|site-packages)[/._-]/;
const NODE_MANIFEST = /(^|\/)package\.json$/;
const PYTHON_MANIFEST = /(^|\/)(requirements[^/]*\.(txt|in)|requirements\/.*|pyproject\.toml|setup\.(py|cfg)|Pipfile)$/;
const MAX_IMPORTS = 20;
const MAX_MANIFESTS = 200;

/**
 * The package whose absence broke the run. An import that nothing declares, in the project's own source, is more
 * likely a typing mistake, and is left to be repaired.
 */
export async function missingDependency(
  lines: string[],
  task: Task,
  tree: Tree,
  { declaredOnly }: { declaredOnly: boolean },
): Promise<string | undefined> {
  const suspects = [...lines.entries()].filter(([, line]) => /Cannot find|Failed to|No module named/.test(line));
  for (const [index, line] of suspects.slice(0, MAX_IMPORTS)) {
    const [, node, subpath] = NODE_IMPORT.exec(line) ?? [];
    const python = PYTHON_IMPORT.exec(line)?.[1];
    const program = NODE_PROGRAM.exec(line)?.[1];
    if (program && !declaredOnly && !/imported from/.test(line) && lines[index + 1] !== 'Require stack:')
      return program;
    const name = node ?? python;
    if (!name || (subpath && (await mayBeInstalled(name, task, tree)))) continue;
    if (await (node ? nodeDeclares(name, tree) : pythonDeclares(name, tree))) return name;
    if (declaredOnly) continue;

    // Node names the importer after the error, and Python before it.
    const nearby = node
      ? [line.replace(NODE_IMPORT, ''), ...lines.slice(index + 1, index + 3)]
      : lines.slice(Math.max(0, index - 4), index).reverse();
    const importer = nearby.join('\n').match(SOURCE_FILE)?.[0];
    if (!importer || NOT_THE_PROJECTS_SOURCE.test(importer.replace(`${tree.root}/`, ''))) return name;
  }
  return undefined;
}

/** If the package is there, it is the path inside it that is wrong. What `setup` installed cannot be seen from here. */
async function mayBeInstalled(name: string, task: Task, tree: Tree): Promise<boolean> {
  const places = [task.workdir, '.'].map((folder) => path.posix.join(folder, 'node_modules', name, 'package.json'));
  return task.setup.length > 0 || (await Promise.all(places.map((file) => tree.read(file)))).some(Boolean);
}

async function nodeDeclares(name: string, tree: Tree): Promise<boolean> {
  const declaration = new RegExp(`ependencies"\\s*:\\s*\\{[^}]*"${name.replaceAll('.', '\\.')}"\\s*:`);
  return (await manifests(NODE_MANIFEST, tree)).some((text) => declaration.test(text));
}

/** A distribution is often named after its module with a prefix or a suffix: PyYAML, python-dateutil. */
async function pythonDeclares(name: string, tree: Tree): Promise<boolean> {
  const declaration = new RegExp(
    `(^|["'])\\s*(py|python-)?${name.replaceAll('_', '[-_.]')}(-\\w+)?\\s*($|["'=<>~![;#@])`,
    'im',
  );
  return (await manifests(PYTHON_MANIFEST, tree)).some((text) => declaration.test(text));
}

async function manifests(pattern: RegExp, tree: Tree): Promise<string[]> {
  const files = (await tree.files()).filter((file) => pattern.test(file)).slice(0, MAX_MANIFESTS);
  return Promise.all(files.map(async (file) => (await tree.read(file, 100_000))?.toString() ?? ''));
}
