# Counts the tests that run each line of the project.
import atexit
import os
import sys
import threading
from collections import Counter
from inspect import CO_OPTIMIZED
from time import monotonic

from agent_run_probe import EXACT

ROOT = os.environ['AGENT_RUN_ROOT']
# Tracing is slow, so a long test is followed for only this long.
MAX_SECONDS = max(0.3, 4 / len(EXACT))
report = os.open(os.path.join(os.environ['AGENT_RUN_TRACE'], str(os.getpid())), os.O_WRONLY | os.O_CREAT)
write, started, flushed = os.write, 0, 0
files, lines, counts = {}, set(), Counter()


def on_line(frame, event, arg):
    if event == 'line':
        lines.add((files[frame.f_code.co_filename], frame.f_lineno))
    return on_line


def on_call(frame, event, arg):
    name = frame.f_code.co_filename
    if name not in files:
        file = os.path.abspath(name)
        files[name] = file.startswith(ROOT) and '-packages/' not in file and not name.startswith('<') and file
    # Once pytest describes values, the test has failed.
    if monotonic() - started > MAX_SECONDS or name.endswith('saferepr.py'):
        sys.settrace(None)
    # The body of a module or a class runs for whichever test imports it first.
    return on_line if files[name] and frame.f_code.co_flags & CO_OPTIMIZED else None


@atexit.register
def end_test(is_last=True):
    """Writes now and then, so that a run that is cut short has something to show."""
    global flushed
    sys.settrace(None)
    counts.update(list(lines))
    lines.clear()
    if is_last or monotonic() - flushed > 0.2:
        write(report, ''.join(f'{file}:{line} {count}\n' for (file, line), count in counts.items()).encode())
        counts.clear()
        flushed = monotonic()


def start_test():
    """This takes the place of a coverage tool's tracer."""
    global started
    end_test(is_last=False)
    started = monotonic()
    threading.settrace(on_call)
    sys.settrace(on_call)
