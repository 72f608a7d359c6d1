# A plugin, which makes one result of a test's setup, call, subtests and teardown.
import os

from agent_run_probe import EXCUSES, SEED, TRACES, begin, is_left_out, is_picked, place_of, record, set_pytest_options


def watch():
    set_pytest_options('-p agent_run_pytest')


def pytest_load_initial_conftests(early_config):
    if not PytestWatcher.active and begin('pytest'):
        PytestWatcher.active = True
        early_config.pluginmanager.register(PytestWatcher(early_config))


class PytestWatcher:
    active = False

    def __init__(self, config):
        self.config, self.reports, self.failed, self.interrupted = config, {}, False, False

    def about(self, nodeid):
        file, *names = nodeid.split('::')
        file = os.path.normpath(os.path.join(str(self.config.rootdir), file))
        # A folder is a prefix of its files' paths, since its conftest.py can fail for all of them.
        return {
            'path': os.path.relpath(file, os.environ['AGENT_RUN_ROOT']).split(os.sep) + names,
            'name': nodeid,
            'file': file,
        }

    def pytest_configure(self, config):
        # Keep going, so that no failure hides another.
        vars(config.option).update(maxfail=0, stepwise=False, continue_on_collection_errors=True)
        if TRACES:  # Only this process counts lines, so xdist is to start no others.
            config.option.dist = 'no'

    def pytest_sessionstart(self, session):
        self.session = session

    def excuse(self, failures):
        if EXCUSES:
            self.session.testsfailed -= failures

    def pytest_collectreport(self, report):
        self.failed = self.failed or report.failed
        about = self.about(report.nodeid) if report.nodeid not in ('', '.') else {'path': [], 'name': 'pytest'}
        if report.failed:
            record(status='failed', kind='made-up', message=report.longreprtext, **about)
            self.excuse(1)
        elif report.skipped:
            record(status='skipped', **about)

    def pytest_collection_modifyitems(self, items):
        about = {item: self.about(item.nodeid) for item in items}
        items[:] = [item for item in items if not is_left_out(about[item]['file']) and is_picked(about[item]['path'])]
        if SEED:
            items.sort(key=lambda item: place_of(about[item]['path']))

    # An order that the project asks for, in a conftest.py or with a plugin, has the last word.
    pytest_collection_modifyitems.pytest_impl = {'tryfirst': True}

    def pytest_runtest_logstart(self, nodeid):
        self.reports.pop(nodeid, None)
        record(running=nodeid, **self.about(nodeid))

    def pytest_runtest_logreport(self, report):
        reports = self.reports.setdefault(report.nodeid, [])
        reports.append(report)
        if report.when != 'teardown' and report.when != '???':
            return
        del self.reports[report.nodeid]
        # A plugin that will try the test again gives this attempt an outcome of its own, such as "rerun".
        if not all(each.passed or each.failed or each.skipped for each in reports):
            return
        failures = [each.longreprtext for each in reports if each.failed]
        passed = any(each.passed and each.when == 'call' for each in reports) and not any(
            each.skipped for each in reports
        )
        self.failed = self.failed or bool(failures)
        self.excuse(sum(each.failed and not hasattr(each, 'wasxfail') for each in reports))
        line = report.location[1]
        record(
            status='failed' if failures else 'passed' if passed else 'skipped',
            message='\n'.join(failures),
            line=None if line is None else line + 1,
            **self.about(report.nodeid),
        )

    def pytest_keyboard_interrupt(self):
        self.interrupted = True

    pytest_internalerror = pytest_keyboard_interrupt

    def pytest_unconfigure(self):
        PytestWatcher.active = False
        if self.failed or not self.interrupted:
            record(end=True)
