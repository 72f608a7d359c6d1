import { posix } from 'node:path';
import { quote } from '../../sandbox/quote.ts';
import { runCommand } from '../../sandbox/run-command.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { InstalledCopy } from '../ecosystem.ts';
import { foldersAbove } from '../paths.ts';
import type { SourceFiles } from '../source-files.ts';

/**
 * Prints the files of each package that was installed from the tree, and not as editable. An installer notes its source,
 * unless it found the package by name, as in a folder of wheels.
 */
const LIST = `shopt -s nullglob dotglob; IFS=:; bins=($PATH)
for prefix in "$root"/* * .[tn]ox/* ~/* /tmp/* "\${bins[@]/%//..}" "$(python3 -c 'import sys; print(sys.prefix)')"; do
  for info in "$prefix"/lib/py*/*-packages/*.dist-info; do
    if [[ -f $info/direct_url.json ]]; then
      IFS= read -r -d '' text <"$info/direct_url.json"
      [[ $text == *"$url"[/\\"]* && $text != *'"editable"'*true* ]]
    else
      [[ \${info##*/} == "$name"-* ]]
    fi && cut -d, -f1 "$info/RECORD" | grep '\\.py$'
  done
done | sort -u | head -n 2000`;

export async function installedCopy(
  open: () => Promise<Sandbox>,
  sources: SourceFiles,
): Promise<InstalledCopy | undefined> {
  if (!['pyproject.toml', 'setup.py'].some((name) => sources.endingWith(name).length > 0)) return undefined;
  const manifest = await sources.text(posix.join(sources.workdir, 'pyproject.toml'));
  const [, declared = ''] = /^\[project\]\n(?:(?!\[).*\n)*?name *= *["']([\w.-]+)/m.exec(manifest) ?? [];
  const name = declared.toLowerCase().replace(/[-_.]+/g, '_');
  const sandbox = await open();
  const variables = `name=${quote(name)} root=${quote(sandbox.root)} url=${quote(encodeURI(sandbox.root))}`;
  const { stdout } = await runCommand(sandbox, `${variables}; ${LIST}`).finally(sandbox.close);
  const installed = stdout.split('\n').filter(Boolean);
  // Whatever imports from a package loads its __init__.py.
  const isLoadedFirst = (file: string): boolean =>
    !foldersAbove(file).some(
      (folder) => file !== `${folder}/__init__.py` && installed.includes(`${folder}/__init__.py`),
    );
  return {
    files: installed.filter(isLoadedFirst).flatMap((file) => sources.endingWith(file)),
    marking: (marker) => `open(${JSON.stringify(marker)}, "w").close()\nraise ImportError\n`,
    cure: 'Install it as editable, with `pip install -e .`, or with `--develop` for tox.',
  };
}
