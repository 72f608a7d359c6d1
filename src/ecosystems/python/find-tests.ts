// The command that runs a Python project's tests.
import path from 'node:path';
import { quote } from '../../sandbox/quote.ts';
import { type CiCall, callsAt, callsIn, NOT_PORTABLE } from '../ci.ts';
import type { Project } from '../project.ts';
import type { ToxSettings } from './tox-settings.ts';

/** What starts a runner, with its options. */
const STARTER =
  /^((python[\d.]*|(-m )?coverage run)( -[WX] ?\S+| --(source|rcfile|include|omit)[ =]\S+| -(?!m )[\w=-]+)* +)+/;
const RUNNER =
  /^(?:(?:-m )?(pytest|py\.test|unittest|django(?:-admin)?(?= test))|(\S*(?:manage\.py(?= test)|run_?tests\.py)))( .*)?$/;
/** Options that only say how to report, or how fast to go. Most need a plugin, or take the place of the runner's own. */
const REPORTING =
  / (--(cov|junit|basetemp|testrunner|color|tb|durations|numprocesses|verbosity)[\w-]*([ =](?!-)\S+)?|-n ?(auto|logical|\d+)|-v ?\d|-v+|--verbose|--no-cov[\w-]*)(?= |$)/g;
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'tox.ini'];

/** `args` are those of `python`. The evidence is CI, then tox, then the Makefile, then the names of the files. */
export function findTests(project: Project, folder: string, tox: ToxSettings): { args: string; inCi?: CiCall } {
  const argumentsOf = (call: string): string | undefined => runnerIn(call, (script) => project.has(folder, script));
  const [inTox] = callsIn(tox.commands.join('\n')).flatMap((call) => argumentsOf(call) ?? []);
  const [toxCall] = callsAt(project.ci, folder, /(^| )tox\b/);
  if (inTox && toxCall) return { args: inTox, inCi: toxCall };

  // Of several, the one with the fewest options runs the usual tests.
  const [inCi] = callsAt(project.ci, folder, /test/)
    .filter(({ text }) => argumentsOf(text))
    .sort((a, b) => argumentsOf(a.text)!.length - argumentsOf(b.text)!.length);
  const recipe = /^tests?:.*((\r?\n\t.*)+)/m.exec(project.read(folder, 'Makefile'))?.[1] ?? '';
  const [inMakefile] = callsIn(recipe).flatMap((call) => argumentsOf(call) ?? []);
  return { args: (inCi && argumentsOf(inCi.text)) ?? inTox ?? inMakefile ?? byConvention(project, folder), inCi };
}

function runnerIn(call: string, exists: (script: string) => boolean): string | undefined {
  const [, module, script, rest = ''] = RUNNER.exec(call.replace(STARTER, '').replace(REPORTING, '')) ?? [];
  if (!(script ? exists(script) : module) || NOT_PORTABLE.test(rest) || rest.includes('{')) return undefined;
  return `${script ? path.normalize(script) : `-m ${module!.replace(/\.|-admin/, '')}`}${rest.trimEnd()}`;
}

/** pytest runs unittest's cases too, but not Django's unless it is set up for them. */
function byConvention(project: Project, folder: string): string {
  const settings = SETTINGS.map((name) => project.read(folder, name)).join('\n');
  if (project.has(folder, 'pytest.ini') || /^\[(tool[.:])?pytest\b/m.test(settings)) return '-m pytest';
  const script = ['runtests.py', 'run_tests.py', 'tests/runtests.py'].find((name) => project.has(folder, name));
  if (script) return script;
  const site = project.foldersWith('manage.py').find((each) => [each, path.dirname(each)].includes(folder));
  if (!site) return '-m pytest';
  const label = path.relative(folder, site);
  return label ? `${quote(`${label}/manage.py`)} test ${quote(label)}` : 'manage.py test';
}
