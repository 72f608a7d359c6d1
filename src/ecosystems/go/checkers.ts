import type { Checker, CheckTool } from '../ecosystem.ts';
import { having } from '../project.ts';

export const checkers: Checker[] = [
  // golangci-lint quotes the line below its message, which tells it from a message that ends in brackets.
  {
    name: 'golangci-lint',
    pattern:
      /^(?<file>\S.*?\.go):(?<line>\d+)(?::(?<column>\d+))?: (?<message>.+) \((?<rule>[a-z\d_]+)\)$(?=\n.*\n\s*\^)/,
  },
  // The compiler and `go vet` print alike.
  {
    name: 'go',
    pattern:
      /^(?:vet: )?(?<file>\S.*?\.go):(?<line>\d+):(?<column>\d+): (?!too many errors)(?<message>.+)(?<detail>(\n\t.+)*)/,
  },
  { name: 'gofmt', pattern: /^(?<file>\S+\.go)$/, listsQuietly: /^gofmt( -\w+)* -[ld]( [\w./ -]+)?$/ },
];

export const checkTools: CheckTool[] = [
  { call: /^go vet\b/ },
  { call: /^gofmt( -s)? -[ld]\b/, fix: (call) => call.replace(/ -[ld]\b/g, '').replace('gofmt', 'gofmt -w') },
  {
    call: /^golangci-lint run\b/,
    fix: (call) => `${call} --fix`,
    configured: having(/^\.golangci\./, 'golangci-lint run'),
  },
];
