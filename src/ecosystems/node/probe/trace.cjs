// Counts how often each line of the project runs, by V8's own counters, so no code is rewritten.
const { ChildProcess } = require('child_process');
const { appendFileSync, readFileSync } = require('fs');
const { Session } = require('inspector');
const { SourceMap } = require('module');
const { dirname, join, resolve } = require('path');
const { fileURLToPath } = require('url');

const { AGENT_RUN_ROOT: root, AGENT_RUN_TRACE: folder } = process.env;
const report = join(folder, String(process.pid));
const { post } = Session.prototype;
const session = new Session();
const pathOf = (url) => (url.startsWith('file://') ? fileURLToPath(url) : url);

function ask(method, parameters) {
  let answer;
  post.call(session, method, parameters, (_, result) => (answer = result));
  return answer;
}

// Runners and builds transform what they run, and their source map leads back.
function originsIn(file, link) {
  try {
    const inline = /^data:.*;base64,(.*)/.exec(link);
    const mapFile = inline ? file : resolve(dirname(file), link);
    const payload = JSON.parse(inline ? Buffer.from(inline[1], 'base64') : readFileSync(mapFile));
    const map = new SourceMap(payload);
    return (line, column) => {
      const { originalSource: source, originalLine } = map.findEntry(line, column);
      return source && [resolve(dirname(mapFile), pathOf(source)), originalLine];
    };
  } catch {
    return (line) => [file, line];
  }
}

// A line runs as often as its first word does.
function linesOf({ scriptId, url, functions }) {
  const source = ask('Debugger.getScriptSource', { scriptId }).scriptSource;
  const counts = new Float64Array(source.length);
  const link = [...source.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].pop();
  const end = link ? link.index : source.length;
  // Inner ranges come later, and overrule those around them. The module's own body runs for any test.
  for (const { ranges } of functions.filter(({ ranges }) => ranges[0].endOffset < end))
    for (const { startOffset, endOffset, count } of ranges) counts.fill(count, startOffset, endOffset);
  const originOf = originsIn(pathOf(url), link && link[1]);
  const found = new Map();
  let [line, lineStart] = [0, 0];
  for (const { 0: word, index } of source.slice(0, end).matchAll(link ? /\n|\w+/g : /\n|\w.*/g)) {
    if (word === '\n') [line, lineStart] = [line + 1, index + 1];
    const origin = word !== '\n' && originOf(line, index - lineStart);
    const place = origin && `${origin[0]}:${origin[1] + 1}`;
    if (place && !found.has(place)) found.set(place, counts[index]);
  }
  return [...found].map(([place, count]) => (count ? `${place} ${count}\n` : '')).join('');
}

function flush() {
  const { result = [] } = ask('Profiler.takePreciseCoverage') || {};
  const own = result.filter(({ url }) => !url.includes('/node_modules/') && pathOf(url).startsWith(root));
  if (own.length === 0) return;
  ask('Debugger.enable');
  appendFileSync(report, own.map(linesOf).join(''));
  ask('Debugger.disable');
}

session.connect();
ask('Profiler.enable');
ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
process.on('exit', flush);
// The project's coverage tool resets the same counters when it reads them.
Session.prototype.post = function (method, ...rest) {
  if (/PreciseCoverage$/.test(method)) flush();
  return post.call(this, method, ...rest);
};

// Vitest's workers must be processes, which it ends with a signal.
if (/\/vitest(\.mjs)?$/.test(process.argv[1]) && !process.argv.some((word) => word.startsWith('--pool')))
  process.argv.push('--pool=forks');
// A worker has half a second to end before it is killed, which is too little to write the counts of a large project.
if (/\/(vitest|jest)(\.m?js)?$/.test(process.argv[1])) {
  const { kill } = ChildProcess.prototype;
  ChildProcess.prototype.kill = function (signal) {
    return (this.killed && signal === 'SIGKILL') || kill.call(this, signal);
  };
}
if (process.send)
  process.once('SIGTERM', () => {
    flush();
    process.kill(process.pid, 'SIGTERM');
  });
