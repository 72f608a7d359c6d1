import { quote } from '../../sandbox/quote.ts';
import { notFromRegistry } from '../manifests.ts';
import type { PackageManager, Update } from '../package-manager.ts';
import { file } from '../paths.ts';
import { FIND_PYTHON, normalName, pythonPackages, readRequirement, writeRequirement } from './requirement.ts';
import update from './pip-update.py' with { type: 'text' };

const INDEX_OPTION = /^(-[if]\b|--(index-url|extra-index-url|find-links|trusted-host|no-index|pre)\b)/;

/** Each logical line, without its comment and hashes. */
function linesOf(text: string): string[] {
  const lines = text.replace(/\\\r?\n/g, ' ').split(/[\r\n]/);
  return lines.map((line) => line.replace(/(^|\s)#.*|\s--hash[= ]\S+/g, '').trim()).filter(Boolean);
}

function addedLines(before: string, after: string): string[] {
  const known = new Set(linesOf(before));
  return linesOf(after).filter((line) => !known.has(line));
}

const declared: PackageManager['declared'] = (text) => linesOf(text).flatMap((line) => readRequirement(line) ?? []);

export const pip: PackageManager = {
  ...pythonPackages,
  name: 'pip',
  manifest: file(/([^/]*[-_])?requirements([^/]*|\/[^/]+)\.txt/),
  manifestFolder: 'requirements',
  lockfiles: [],
  unlocked: 'without',
  declared,
  declare(text, dependency) {
    if (text.includes('--hash')) throw new Error('It pins hashes, so only the tool that compiled it can change it.');
    const edited = text.replace(/^[^#\r\n]*[^#\s]/gm, (line) =>
      readRequirement(line)?.name === normalName(dependency.name) ? writeRequirement(dependency, line) : line,
    );
    if (declared(text).some(({ name }) => name === normalName(dependency.name))) return edited;
    return `${text.replace(/(?<=[^\n])$/, '\n')}${writeRequirement(dependency)}\n`;
  },
  admit({ before, after }) {
    const foreign = addedLines(before, after).find((line) => !readRequirement(line));
    if (foreign) throw notFromRegistry(foreign);
    return String(linesOf(before)) === String(linesOf(after)) ? before : after;
  },
  // Python runs what a wheel puts in site-packages, and pip is Python. So it installs only once the network is gone.
  install: (changed) => ({ online: command('download', changed), offline: command('install', changed) }),
  env: { PIP_DISABLE_PIP_VERSION_CHECK: '1' },
  onlyDownloads: true,
};

/** pip never reads the patch's file, whose older lines may build things: only the lines that are picked here. */
function command(step: 'download' | 'install', { manifests, isSandboxed }: Update): string {
  const pins = manifests.flatMap(({ after }) => linesOf(after).flatMap((line) => readRequirement(line) ?? []));
  const added = manifests.flatMap(({ before, after }) => addedLines(before, after));
  const kept = pins.filter(
    ({ name, version }) => version && !added.some((line) => readRequirement(line)?.name === name),
  );
  const plan = {
    added,
    constraints: kept.map(({ name, version, marker }) => name + version + marker),
    options: manifests.flatMap(({ before }) => linesOf(before).filter((line) => INDEX_OPTION.test(line))),
    before: manifests.flatMap(({ before }) => declared(before).map(({ name }) => name)),
    after: pins.map(({ name }) => name),
  };
  const refusal = 'With `sandbox: none`, pip needs a virtual environment inside the project.';
  const guard = isSandboxed ? '' : `[ -n "$venv" ] || { echo ${quote(refusal)}; exit 1; }`;
  return `${FIND_PYTHON}\n${guard}\n"$python" -c ${quote(update, step, JSON.stringify(plan))}`;
}
