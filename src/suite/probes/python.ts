import { PYTEST } from '../runners/pytest.ts';
import { UNITTEST } from '../runners/unittest.ts';

/** Python imports this at start-up. It loads nothing more until a test runner is imported. */
const SITECUSTOMIZE = String.raw`
import os, sys

class RunnerWatcher:
    def find_spec(self, name, path=None, target=None):
        if name in ('_pytest.config', 'unittest.case') and os.environ.get('AGENT_RUN_WATCH') == 'runners':
            import agent_run_probe
            (agent_run_probe.watch_pytest if name == '_pytest.config' else agent_run_probe.watch_unittest)()

    def find_module(self, name, path=None):
        return None

sys.meta_path.insert(0, RunnerWatcher())

# Give way to the installation's own sitecustomize, and let the project's modules come first.
def hand_over():
    here, ours, path = os.path.dirname(__file__), sys.modules.pop('sitecustomize'), sys.path[:]
    sys.path[:] = [entry for entry in path if entry != here]
    try:
        import sitecustomize
    except ImportError:
        sys.modules['sitecustomize'] = ours
    sys.path.append(here)

hand_over()
`;

/** Writes the records of records.ts. */
const SHARED = String.raw`
import json, os, re, sys

HERE = os.path.dirname(__file__)
# Tests may replace these.
dumps, write, pid = json.dumps, os.write, os.getpid()
runner = log = focus = None

def record(**fields):
    if fields.get('message'):
        fields['message'] = fields['message'][-50000:]
    write(log, (dumps(dict(fields, pid=pid)) + '\n').encode())

def begin(name):
    """A runner that the tests themselves start is part of a test, so only the outermost one reports."""
    global runner, log, focus
    if runner is None and os.environ.pop('AGENT_RUN_WATCH', None) == 'runners':
        runner, log = name, os.open(os.path.join(HERE, 'reports', 'records'), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        set_pytest_options('')
        if os.environ.get('AGENT_RUN_FOCUS'):
            with open(os.environ['AGENT_RUN_FOCUS'], encoding='utf-8') as listed:
                focus = json.load(listed)
    if runner == name:
        record(begin=name)
    return runner == name

def set_pytest_options(ours):
    options = re.sub(r"'--junitxml=%s[^']*'|-p agent_run_probe" % re.escape(HERE), '', os.environ.get('PYTEST_ADDOPTS', ''))
    os.environ['PYTEST_ADDOPTS'] = (ours + ' ' + options).strip()

def is_left_out(file):
    left_out = bool(focus and file and file not in focus)
    if left_out:
        record(focused=True)
    return left_out
`;

/** Code with no file behind it stays out of the project's coverage figures. */
const unmeasured = (code: string): string =>
  `"""PYTEST_DONT_REWRITE"""\nexec(compile(${JSON.stringify(code)}, '<agent-run>', 'exec'))  # pragma: no cover\n`;

export const PYTHON_PROBE_FILES = {
  'sitecustomize.py': unmeasured(SITECUSTOMIZE),
  'agent_run_probe.py': unmeasured(SHARED + PYTEST + UNITTEST),
};
