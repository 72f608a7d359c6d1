import { quote } from '../../sandbox/quote.ts';
import { runCommand } from '../../sandbox/run-command.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { InstalledCopy } from '../ecosystem.ts';
import { foldersAbove } from '../paths.ts';
import type { SourceFiles } from '../source-files.ts';

/** Prints the files of each package that was installed from the tree, and not as editable. An installer notes its source. */
const LIST = `shopt -s nullglob dotglob; IFS=:; bins=($PATH)
for prefix in "$root"/* * .[tn]ox/* ~/* /tmp/* "\${bins[@]/%//..}" "$(python3 -c 'import sys; print(sys.prefix)')"; do
  for origin in "$prefix"/lib/py*/*-packages/*.dist-info/direct_url.json; do
    IFS= read -r -d '' text <"$origin"
    [[ $text == *"$url"[/\\"]* && $text != *'"editable"'*true* ]] && cut -d, -f1 "\${origin%/*}/RECORD" | grep '\\.py$'
  done
done | sort -u | head -n 2000`;

export async function installedCopy(
  open: () => Promise<Sandbox>,
  sources: SourceFiles,
): Promise<InstalledCopy | undefined> {
  if (!['pyproject.toml', 'setup.py'].some((name) => sources.endingWith(name).length > 0)) return undefined;
  const sandbox = await open();
  const variables = `root=${quote(sandbox.root)} url=${quote(encodeURI(sandbox.root))}`;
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
