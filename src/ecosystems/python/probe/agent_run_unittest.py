# Listens to the result object of the outermost run, whichever runner class made it.
import os
import re
import sys

from agent_run_django import watch_workers
from agent_run_probe import EXCUSES, SEED, begin, focus, is_left_out, is_picked, place_of, record


def watch():
    result_class = sys.modules['unittest.result'].TestResult
    start = result_class.startTestRun

    def startTestRun(self):
        if not UnittestWatcher.active and begin('unittest'):
            UnittestWatcher(self)
        return start(self)

    result_class.startTestRun = startTestRun
    if sys.argv[:1] == ['-m'] and 'unittest' in getattr(sys, 'orig_argv', [])[:6]:
        begin('unittest')


def file_of(test):
    module = type(test).__module__
    file = module.split('.')[0] not in ('unittest', 'doctest') and getattr(sys.modules.get(module), '__file__', None)
    return os.path.abspath(file) if file else None


class UnittestWatcher:
    active = False

    def __init__(self, result):
        UnittestWatcher.active = True
        self.result, self.test, self.status, self.failures = result, None, None, []
        result.failfast = False
        listeners = {
            'startTest': self.start,
            'stopTest': self.stop,
            'stopTestRun': self.end,
            'addError': self.fail,
            'addFailure': self.fail,
            'addSuccess': lambda test: self.mark(test, 'passed'),
            'addSkip': lambda test, reason: self.mark(test, 'skipped'),
            'addExpectedFailure': lambda test, error: self.mark(test, 'skipped'),
            'addUnexpectedSuccess': lambda test: self.failures.append('Unexpected success'),
            'addSubTest': lambda test, subtest, error: error and self.fail(test, error, f'{subtest}\n'),
        }
        for name, listener in listeners.items():
            setattr(result, name, self.before(listener, getattr(result, name)))
        if hasattr(sys.modules.get('django.test.runner'), 'ParallelTestSuite'):
            watch_workers(sys.modules['django.test.runner'].ParallelTestSuite, self.about)
        if focus or SEED:
            suite = sys.modules['unittest.suite'].TestSuite
            suite.run = self.before(self.arrange, suite.run)

    @staticmethod
    def before(listener, method):
        def both(*args, **named):
            listener(*args)
            return method(*args, **named)

        return both

    def arrange(self, suite, result, *rest):
        if result is self.result:
            suite._tests = [test for test in suite._tests if not is_left_out(file_of(test)) and self.is_wanted(test)]
            if SEED:
                suite._tests.sort(key=lambda test: place_of(self.first_path(test)))

    def is_wanted(self, test):
        return not hasattr(test, 'id') or is_picked(self.about(test)['path'])

    def first_path(self, test):
        if hasattr(test, 'id'):
            return self.about(test)['path']
        return next(filter(None, map(self.first_path, getattr(test, '_tests', []))), [])

    @staticmethod
    def about(test):
        """A module that did not load and a fixture that failed come as stand-ins, named after what they stand for."""
        stand_in = re.match(r'unittest\.loader\.\w+\.(.*)|\w+ \((.*)\)$', test.id())
        name = (stand_in.group(1) or stand_in.group(2)) if stand_in else test.id()
        return {'path': name.split('.'), 'name': name, 'file': file_of(test), 'kind': 'made-up' if stand_in else None}

    def start(self, test):
        self.test, self.status, self.failures = test, None, []
        record(running=test.id(), **self.about(test))

    def mark(self, test, status):
        self.status = status
        if self.test is None:
            record(**dict(self.about(test), status=status, kind=None))

    def fail(self, test, error, heading=''):
        self.failures.append(heading + self.result._exc_info_to_string(error, test))
        if self.test is None:
            about = self.about(test)
            # Django's --parallel passes a class's failure off as that of its last test.
            if not about['kind']:
                about.update(kind='made-up', path=about['path'][:-1], name='.'.join(about['path'][:-1]))
            record(status='failed', message=self.failures.pop(), **about)

    def stop(self, test):
        about = self.about(test)
        if self.failures:
            message = '\n'.join(self.failures)
            line = re.search(r'File "{}", line (\d+)'.format(re.escape(about['file'] or '?')), message)
            record(status='failed', message=message, line=line and int(line.group(1)), **about)
        elif self.status and self.test is not None:
            record(**dict(about, status=self.status, kind=None))
        self.test = None
        record(running='')

    def end(self):
        UnittestWatcher.active = False
        stopped = self.result.shouldStop or sys.exc_info()[0] is not None
        if not (stopped and self.result.wasSuccessful()):
            record(end=True)
        if EXCUSES:
            # Some runners, like Django's, count these lists themselves.
            for failures in (self.result.failures, self.result.errors, self.result.unexpectedSuccesses):
                failures.clear()
