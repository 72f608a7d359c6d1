import type { Ecosystem } from '../ecosystem.ts';
import { file } from '../paths.ts';
import { build } from './build.ts';
import { checkers, checkTools } from './checkers.ts';
import { detect } from './detect.ts';
import { goReader, selector } from './go-test.ts';
import shim from './go.sh' with { type: 'text' };
import { imports } from './imports.ts';
import { goModules } from './modules.ts';
import narrow from './narrow.sh' with { type: 'text' };
import { tracer } from './tracer.ts';

export const go: Ecosystem = {
  name: 'go',
  extensions: ['go'],
  roles: {
    test: [/_test\.go$/],
    mock: [file(/mock_[^/]*\.go|[^/]*_mock\.go/)],
    manifest: [file(/go\.(mod|work)/)],
    lockfile: [file(/go(\.work)?\.sum/)],
    'check configuration': [file(/\.golangci\.\w+|staticcheck\.conf|\.?revive\.toml/)],
  },
  signs: {
    toolchain: [/^go: .*requires go >=/],
    dependency: [/module lookup disabled|(^go|\.go:\d+:\d+): .*dial (tcp|udp)/],
    command: [/go\.mod file not found|does not contain main module/],
    empty: [/^no packages to test/],
  },
  lacks: [
    {
      sign: /requires newer Go version \S+ \(application built with|used to build golangci-lint is lower|could not load export data: internal error/,
      cause: 'A tool was built with an older Go',
      cure: 'Install its latest release, or build it again with `go install`.',
    },
  ],
  noise: {
    frame: [
      /^\s*((created by )?(testing|runtime(\/debug)?)\.\S*(\(.*\)| in goroutine.*)?|panic\(.*\))$|^\s*\t\S*\/src\/(testing|runtime)\//,
    ],
    passing: [/^\s*(--- PASS|=== (RUN|PAUSE|CONT|NAME)|ok {2}\t)/],
  },
  unsteady: [
    [/(?<=^(?:ok {2}|FAIL)\t\S{1,200})\t[\d.]+s/gm, ''],
    // A frame's arguments are machine words, and its offset and goroutine say nothing either.
    [/\((?:0x[\da-f]+\??|[{}_, .]){1,400}\)(?=\n\s+\S+\.\w+:\d)/g, '(...)'],
    [/(?<=\.(?:go|s):\d+) \+0x[\da-f]+.*|(?<=\bgoroutine) \d+(?= \[|$)|(?<=\[signal .{1,200}) pc=0x[\da-f]+/gm, ''],
  ],
  testStarts: [/func Test/],
  smells: {
    exit: [/\bGoexit\s*\(/],
    equality: [/\bfunc\b.*\) Equal\(/],
    detection: [/\b(testing\.Testing|os\.Args|flag\.Lookup|runtime\.Callers?)\b/],
    reports: [/["'`]--- PASS/],
    helper: [/\btesting\.TB?\b/],
    assertion: [/\bt\.(Fatal|Error|Fail)/],
  },
  movesFiles: [/\bos\.(Rename|Link)\(/],
  // Any new build constraint may take a file out of the build.
  suppressions: [/\/\/\s*(go:build|\+build) .*|\/\/\s*(nolint|lint:(file-)?ignore|#nosec|revive:disable)/],
  runners: [{ name: 'go', selector, processDepth: 2, reader: goReader }],
  probe: { files: { 'narrow.sh': narrow }, shims: { go: shim } },
  tracer,
  builds: [build],
  checkers,
  checkTools,
  packageManagers: [goModules],
  detect,
  imports,
};
