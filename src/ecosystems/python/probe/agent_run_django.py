# Under Django's --parallel, tests run in workers, and the main process hears of them only when their class has ended.
import functools
import os
import sys
import traceback

from agent_run_probe import open_log, record


def watch_workers(suite_class, about):
    """A worker may be a new process and no fork, so what watches it travels with its work."""
    run = suite_class.run

    def run_watched(self, result):
        self.runner_class = functools.partial(watched_runner, self.runner_class, about)
        return run(self, result)

    suite_class.run = run_watched


def watched_runner(runner_class, about, **options):
    watch_results(sys.modules['django.test.runner'].RemoteTestResult, about)
    return runner_class(**options)


@functools.lru_cache(maxsize=None)
def watch_results(remote, about):
    open_log()
    start, stop = remote.startTest, remote.stopTest

    def startTest(self, test):
        self.failfast = False
        record(begin='unittest', pid=os.getpid())
        record(running=test.id(), pid=os.getpid(), **about(test))
        start(self, test)

    def stopTest(self, test):
        stop(self, test)
        record(end=True, pid=os.getpid())

    remote.startTest, remote.stopTest = startTest, stopTest
    for name in ('addError', 'addFailure', 'addSubTest'):
        setattr(remote, name, with_error_as_text(getattr(remote, name)))


def with_error_as_text(method):
    """An error that cannot be pickled ends the whole run, and without tblib none can."""

    def add(self, *args):
        *tests, error = args
        if error:
            kind = AssertionError if issubclass(error[0], AssertionError) else Exception
            error = (kind, kind('in a worker:\n' + ''.join(traceback.format_exception(*error))), None)
        method(self, *tests, error)

    return add
