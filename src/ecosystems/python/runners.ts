import type { Probe, Runner } from '../ecosystem.ts';
import { byFile } from '../formats/records.ts';
import django from './probe/agent_run_django.py' with { type: 'text' };
import shared from './probe/agent_run_probe.py' with { type: 'text' };
import pytest from './probe/agent_run_pytest.py' with { type: 'text' };
import tox from './probe/agent_run_tox.py' with { type: 'text' };
import unittest from './probe/agent_run_unittest.py' with { type: 'text' };
import shim from './probe/python.sh' with { type: 'text' };
import sitecustomize from './probe/sitecustomize.py' with { type: 'text' };
import toxShim from './probe/tox.sh' with { type: 'text' };

/** Code with no file behind it stays out of the project's coverage figures. */
const unmeasured = (code: string): string =>
  `"""PYTEST_DONT_REWRITE"""\nexec(compile(${JSON.stringify(code)}, '<agent-run>', 'exec'))  # pragma: no cover\n`;

export const runners: Runner[] = ['pytest', 'unittest'].map((name) => ({ ...byFile(name), processDepth: 1 }));

export const probe: Probe = {
  files: {
    'sitecustomize.py': unmeasured(sitecustomize),
    'agent_run_probe.py': unmeasured(shared),
    'agent_run_pytest.py': unmeasured(pytest),
    'agent_run_unittest.py': unmeasured(unittest),
    'agent_run_django.py': unmeasured(django),
    'agent_run_tox.py': unmeasured(tox),
  },
  shims: { python: shim, python3: shim, pytest: shim, tox: toxShim, nox: toxShim },
  // The JUnit file is for a pytest that the probe does not reach; where it does, it takes that option out again.
  env: (folder) => ({ PYTHONPATH: folder, PYTEST_ADDOPTS: `'--junitxml=${folder}/reports/pytest.xml'` }),
  seeded: (seed) => ({ PYTHONHASHSEED: String(seed) }),
};
