// What tox would install and run. A task does that itself, in an environment that imports the patched source.
import { parse } from 'smol-toml';
import { entriesOf, valueAt } from '../manifests.ts';
import type { Project } from '../project.ts';

export interface ToxSettings {
  commands: string[];
  deps: string[];
  extras: string[];
  groups: string[];
  env: Record<string, string>;
}

/** The settings of each environment. The first is the base one, read with the first factors listed for `python`. */
export function toxSettings(project: Project, folder: string, python = ''): [ToxSettings, ...ToxSettings[]] {
  const tox = project.has(folder, 'tox.toml')
    ? tomlOf(project, folder, 'tox.toml')
    : valueAt(tomlOf(project, folder, 'pyproject.toml'), 'tool', 'tox');
  const legacy = valueAt(tox, 'legacy_tox_ini');
  const ini =
    typeof legacy === 'string' ? legacy : project.read(folder, 'tox.ini') || project.read(folder, 'setup.cfg');

  const sectionsOf = (header: RegExp): string[] => ini.split(/^(?=\[)/m).filter((text) => header.test(text));

  const listed = iniLines(sectionsOf(/^\[tox(:tox)?\]/)[0], 'env_?list').flatMap((line) => line.split(/,(?![^{]*\})/));
  const environments = listed.flatMap(expand).map((name) => name.trim().split('-'));
  const ours = [`py${python}`, `py${python.replace('.', '')}`];
  const factors =
    environments.find((names) => names.some((name) => ours.includes(name))) ??
    environments.find((names) => names.some((name) => /^py\d*$/.test(name))) ??
    [];
  const holds = (condition: string): boolean =>
    expand(condition)
      .flatMap((each) => each.split(/, */))
      .some((all) => all.split('-').every((name) => factors.includes(name.replace('!', '')) !== name.startsWith('!')));

  return [
    settingsOf(valueAt(tox, 'env_run_base'), sectionsOf(/^\[testenv\]/)[0], holds),
    ...sectionsOf(/^\[testenv:/).map((section) => settingsOf({}, section, holds)),
    ...entriesOf(valueAt(tox, 'env')).map(([, table]) => settingsOf(table, '', holds)),
  ];
}

/** From a table of TOML or a section of an INI file. */
function settingsOf(table: unknown, section: string | undefined, holds: (condition: string) => boolean): ToxSettings {
  const setting = (key: string, inIni = key): string[] => {
    const value = valueAt(table, key);
    const words = (item: unknown): string => [item].flat().filter(isText).join(' ');
    const inToml = Array.isArray(value) ? value.map(words) : entriesOf(value).map((pair) => pair.join('='));
    const lines = iniLines(section, inIni).flatMap((line) => {
      const [, condition, rest = line] = /^([\w{}!.-]+(?:, ?[\w{}!.-]+)*): +(.*)/.exec(line) ?? [];
      return !condition || holds(condition) ? rest : [];
    });
    return [...inToml, ...lines].map((line) => line.replace(/\{(toxinidir|tox_root)\}/g, '.'));
  };
  const names = (key: string): string[] => setting(key).flatMap((line) => line.match(/[\w.-]+/g) ?? []);
  const variables = setting('set_env', 'set_?env').flatMap((line) => {
    const [, name, value] = /^(\w+) *= *([^{[]+)$/.exec(line) ?? [];
    return name ? [[name, value!] as const] : [];
  });
  return {
    commands: setting('commands').map((line) =>
      line.replace(/\{env_?python\}/, 'python').replace(/\{posargs(?::([^{}]*))?\}|\[\]/g, '$1'),
    ),
    deps: setting('deps').filter((line) => !line.includes('{')),
    extras: names('extras'),
    groups: names('dependency_groups'),
    env: Object.fromEntries(variables),
  };
}

/** A file that cannot be read has nothing in it, and the tool that needs it will say why. */
export function tomlOf(project: Project, folder: string, name: string): unknown {
  try {
    return parse(project.read(folder, name));
  } catch {
    return {};
  }
}

const isText = (value: unknown): boolean => typeof value === 'string';

export function iniLines(section = '', key: string): string[] {
  const value = new RegExp(`^${key} *=(.*(\\r?\\n([ \\t#].*)?)*)`, 'm').exec(section)?.[1] ?? '';
  const lines = value.replace(/(^|\s)#.*/g, '').replace(/\\\r?\n\s*/g, '');
  return lines.split('\n').flatMap((line) => line.trim() || []);
}

const MAX_ENVIRONMENTS = 200;

/** `py{311,312}-a` stands for `py311-a` and `py312-a`. */
function expand(pattern: string): string[] {
  const pieces = pattern.split(/\{([^{}]*)\}/).map((piece, index) => (index % 2 ? piece.split(/, */) : [piece]));
  return pieces.reduce((all, ends) =>
    all.flatMap((start) => ends.map((end) => start + end)).slice(0, MAX_ENVIRONMENTS),
  );
}
