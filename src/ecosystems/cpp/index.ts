import type { Ecosystem } from '../ecosystem.ts';
import { file, folder } from '../paths.ts';
import shim from './ctest.sh' with { type: 'text' };
import { ctest } from './ctest.ts';
import { detect } from './detect.ts';
import { build } from './build.ts';
import { hosting } from './hosting.ts';
import { imports } from './imports.ts';

export const cpp: Ecosystem = {
  name: 'cpp',
  extensions: ['c', 'cc', 'cpp', 'cxx', 'h', 'hh', 'hpp'],
  roles: {
    manifest: [file(/CMakeLists\.txt/)],
    'runner configuration': [file(/CMake(User)?Presets\.json|CTest\w+\.cmake(\.in)?/)],
    'check configuration': [file(/\.clang-(tidy|format)(-ignore)?|CPPLINT\.cfg/)],
  },
  suppressions: [
    /\bNOLINT|#\s*pragma\s+(\w+ diagnostic ignored|warning\s*\(\s*disable)|clang-format off|cppcheck-suppress|LCOV_EXCL/,
  ],
  byProducts: { other: [/\.o$/, folder(/Testing\/Temporary/)] },
  runners: [ctest],
  probe: { shims: { ctest: shim } },
  builds: [build],
  hosting,
  checkers: [
    {
      name: 'cc',
      pattern:
        /^(?<file>.+\.[ch](?:c|h|pp|xx)?):(?<line>\d+):(?<column>\d+): (?:fatal )?error: (?<message>.+?)(?: \[(?<rule>[\w=,+.-]+)\])?$/,
    },
  ],
  detect,
  imports,
};
