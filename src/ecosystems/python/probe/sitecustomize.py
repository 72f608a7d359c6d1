# Python imports this at start-up. It loads nothing more until a test runner is imported.
import os
import sys

LISTENERS = {'_pytest.config': 'pytest', 'unittest.case': 'unittest', 'tox': 'tox', 'nox': 'tox'}


class RunnerWatcher:
    def find_spec(self, name, path=None, target=None):
        if name in LISTENERS and os.environ.get('AGENT_RUN_WATCH') == 'runners':
            __import__('agent_run_' + LISTENERS[name]).watch()

    def find_module(self, name, path=None):
        return None


sys.meta_path.insert(0, RunnerWatcher())


# Give way to the installation's own sitecustomize, and let the project's modules come first.
def hand_over():
    here, ours, path = os.path.dirname(__file__), sys.modules.pop('sitecustomize'), sys.path[:]
    sys.path[:] = [entry for entry in path if entry != here]
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules['sitecustomize'] = ours
    sys.path.append(here)


hand_over()
