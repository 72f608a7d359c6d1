# tox and nox give their commands an environment of their own making, and this puts the probe back into it.
import os
import subprocess

HERE = os.path.dirname(__file__)


def watch():
    start = subprocess.Popen.__init__

    def __init__(self, *args, **named):
        if named.get('env') is not None and 'AGENT_RUN_WATCH' in os.environ:
            env = named['env'] = dict(named['env'])
            env.update({name: os.environ[name] for name in ('AGENT_RUN_WATCH', 'AGENT_RUN_ROOT')})
            env['PYTHONPATH'] = os.pathsep.join(filter(None, [HERE, env.get('PYTHONPATH')]))
        start(self, *args, **named)

    subprocess.Popen.__init__ = __init__
