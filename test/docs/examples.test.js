// The manual's examples are checked against the product.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { parseCommand } from '../../src/cli/arguments.ts';
import { textsOf } from '../../src/permission/bash/line.ts';
import { parseLine } from '../../src/permission/bash/parse.ts';
import { loadTasks } from '../../src/task/load.ts';
import { cli, exists, folder, git, project, read, REPOSITORY, WORKING, write } from '../support/harness.js';

const DOCS = fs.readdirSync(path.join(REPOSITORY, 'docs'), { recursive: true }).map((name) => `docs/${name}`);
const PAGES = ['README.md', 'CHANGELOG.md', ...DOCS].filter((page) => page.endsWith('.md') && exists(REPOSITORY, page));
const FENCE = /^```(\w*)\n([^]*?)^```$/gm;
const CODE = /`([^`]+)`/g;
/** These need no key, no network and no other run, and end at once. */
const HARMLESS = ['run', 'explain', 'init', 'show', 'validate'];

const { stdout: help } = await cli(['--help']);
const COMMANDS = [...help.matchAll(/^ {2}agent-run (\w+)/gm)].map(([, name]) => name);

const prose = (page) => read(REPOSITORY, page).replace(FENCE, '');
const blocks = (page, ...languages) =>
  [...read(REPOSITORY, page).matchAll(FENCE)].filter(([, name]) => languages.includes(name)).map(([, , text]) => text);

/** The arguments of each `agent-run` in a piece of bash. A `<placeholder>` is one word. */
function callsIn(script) {
  const { parts } = parseLine(script.replace(/<([a-z][^<>\n]*)>/g, 'placeholder.yaml'), '/');
  const calls = parts.filter(({ words }) => /^(agent-run|.*\/agent-run\.js)$/.test(words[0]?.text));
  return calls.map(({ words }) => textsOf(words.slice(1)));
}

/** Any other first word would be taken for a task file. */
function commandOf([first = '--']) {
  if (COMMANDS.includes(first)) return first;
  assert.match(first, /^-|[./]/, `${first} is not a command`);
  return 'run';
}

/** A green project with a task file and last night's results. */
function checkout() {
  const dir = project({ 'src/sum.js': WORKING, 'tasks/fix-tests.yaml': 'test: npm test\n' });
  fs.cpSync(`${REPOSITORY}/test/transcript/samples/version-1`, `${dir}/agent-run-results`, { recursive: true });
  git(dir, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  return dir;
}

test('every task file loads', async () => {
  // The tests of the Action lint and run the pipelines.
  const isPipeline = (text) => /^(jobs:| +script:| *- uses:)/m.test(text);
  const sources = PAGES.flatMap((page) => blocks(page, 'yaml')).filter((text) => !isPipeline(text));
  assert.ok(sources.length > 10);
  for (const source of sources) {
    const cwd = write(folder(), { 'task.yaml': source });
    for (const [, workdir] of source.matchAll(/\bworkdir: (\w[\w/-]*)/g)) write(cwd, { [`${workdir}/.keep`]: '' });
    // A page may show only the keys that it is about.
    const flags = /\btest:/.test(source) ? {} : { test: 'true' };
    await assert.doesNotReject(loadTasks(['task.yaml'], { cwd, env: {}, flags }), source);
  }
});

test('the parser takes every command line', async () => {
  const inProse = PAGES.flatMap((page) =>
    [...prose(page).matchAll(CODE)].map(([, code]) => code.replaceAll('\n', ' ')),
  );
  const calls = [...inProse, ...PAGES.flatMap((page) => blocks(page, 'sh', 'bash'))].flatMap(callsIn);
  assert.ok(calls.length > 30);
  for (const args of calls) {
    const isMention = commandOf(args) === args.join(' ');
    if (!isMention && !args.includes('--help')) await assert.doesNotReject(parseCommand(args), args.join(' '));
  }
});

test('the harmless command lines run', async () => {
  const cwd = checkout();
  const calls = PAGES.flatMap((page) => blocks(page, 'sh', 'bash')).flatMap(callsIn);
  const lacksFile = (word) => /^[\w./-]+\.(ya?ml|jsonl?)$|^agent-run-results\//.test(word) && !exists(cwd, word);
  const needsMore = (word) => /^--(ask|sandbox|try)|^(npx|go) /.test(word) || lacksFile(word);
  const runnable = calls.filter((args) => HARMLESS.includes(commandOf(args)) && !args.some(needsMore));
  assert.ok(runnable.length > 5);
  for (const args of new Map(runnable.map((args) => [args.join(' '), args])).values()) {
    const out = commandOf(args) === 'run' ? ['--out', folder()] : [];
    const { code, stderr } = await cli([...args, ...out], { cwd });
    assert.equal(code, 0, `${args.join(' ')}\n${stderr}`);
  }
});

test('explain prints what is shown', async () => {
  const sessions = PAGES.flatMap((page) => blocks(page, '', 'console'));
  const shown = sessions.map((text) => /^\$ (agent-run explain .*)\n([^]*)/.exec(text)).filter(Boolean);
  assert.ok(shown.length > 0);
  for (const [, line, output] of shown) assert.equal((await cli(callsIn(line)[0])).stdout, output);
});

test('every relative link leads to a file, and every anchor to a heading', () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
  const anchors = (page) => [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading));
  const links = PAGES.flatMap((page) =>
    [
      ...prose(page)
        .replace(CODE, '')
        .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g),
    ].map(([, file, anchor]) => ({
      page,
      target: file ? path.join(path.dirname(page), file) : page,
      anchor,
    })),
  );
  assert.ok(links.length > 30);
  const isBroken = ({ target, anchor }) => !exists(REPOSITORY, target) || (anchor && !anchors(target).includes(anchor));
  assert.deepEqual(links.filter(isBroken), []);
});
