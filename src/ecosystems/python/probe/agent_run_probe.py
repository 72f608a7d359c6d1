# What the listeners to pytest and unittest share. They write the records that formats/records.ts reads.
import json
import os
import re

HERE = os.path.dirname(__file__)
FOCUS = os.path.join(HERE, 'focus.python')
# Failures that are on record must not fail the runner, since some of them are known.
EXCUSES = os.path.exists(os.path.join(HERE, 'excuse'))
TRACES = os.path.exists(os.path.join(HERE, 'agent_run_trace.py'))
# Tests may replace these.
dumps, write, pid = json.dumps, os.write, os.getpid()
runner = log = None
focus = []


def setting(name):
    if not os.path.exists(os.path.join(HERE, name)):
        return None
    with open(os.path.join(HERE, name), encoding='utf-8') as file:
        return json.load(file)


SEED = setting('seed')
EXACT = {tuple(path) for path in setting('exact.json') or []}


def is_picked(path):
    return not EXACT or tuple(path) in EXACT


def place_of(path):
    """Sorting by this shuffles, keeps each file and class together, and gives any two tests one order for one seed."""
    from hashlib import sha256

    return [sha256(dumps([SEED, path[: depth + 1]]).encode()).digest() for depth in range(len(path))]


def record(**fields):
    if 'running' in fields and TRACES:
        __import__('agent_run_trace').start_test()
    if fields.get('message'):
        fields['message'] = fields['message'][-50000:]
    write(log, (dumps({'pid': pid, **fields}) + '\n').encode())


def open_log():
    global log
    log = os.open(os.path.join(HERE, 'reports', 'python.records'), os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def begin(name):
    """A runner that the tests themselves start is part of a test, so only the outermost one reports."""
    global runner
    if runner is None and os.environ.pop('AGENT_RUN_WATCH', None) == 'runners':
        runner = name
        open_log()
        set_pytest_options('')
        if os.path.exists(FOCUS):
            with open(FOCUS, encoding='utf-8') as listed:
                focus.extend(os.path.join(os.environ['AGENT_RUN_ROOT'], file) for file in listed.read().split('\n'))
    if runner == name:
        record(begin=name)
    return runner == name


def set_pytest_options(ours):
    options = re.sub(
        rf"'--junitxml={re.escape(HERE)}[^']*'|-p agent_run_pytest", '', os.environ.get('PYTEST_ADDOPTS', '')
    )
    os.environ['PYTEST_ADDOPTS'] = (ours + ' ' + options).strip()


def is_left_out(file):
    left_out = bool(focus and file and file not in focus)
    if left_out:
        record(focused=True)
    return left_out
