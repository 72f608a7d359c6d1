import { ReportTooLarge, type Finding, type Tally } from '../tally.ts';

const MAX_MESSAGE_CHARS = 50_000;
const MAX_DEPTH = 100;
const SKIPPED = /^(disabled|skipped|ignored|notrun)$/i;

/** Reads JUnit XML as runners really write it: nested, with raw control characters, and with totals not to be trusted. */
export async function readJunit(xml: string, file: string, tally: Tally): Promise<void> {
  const { SaxesParser } = await import('saxes');
  const parser = new SaxesParser();
  const elements: { tag: string; name: string }[] = [];
  let test: Finding | undefined;
  let problem: Finding | undefined;
  let closed = false;
  tally.runners.add('junit');

  const append = (text: string): void => {
    if (problem && (problem.message ?? '').length < MAX_MESSAGE_CHARS) problem.message += text;
  };
  parser.on('error', () => {});
  parser.on('text', append);
  parser.on('cdata', append);
  parser.on('opentag', ({ name: tag, attributes }) => {
    const { name = '', classname = '', message = '', status = '' } = attributes;
    if (elements.push({ tag, name }) > MAX_DEPTH) throw new ReportTooLarge(`${file} nests over ${MAX_DEPTH} deep`);
    if (tag === 'testcase') {
      const suite = elements.findLast((element) => element.tag === 'testsuite')?.name ?? '';
      test = {
        ...identify(suite, classname, name),
        status: SKIPPED.test(status) ? 'skipped' : 'passed',
        file: attributes.file,
        line: Number(attributes.line) || undefined,
      };
    } else if (tag === 'skipped' && test) {
      if (test.status === 'passed' || attributes.type === 'todo') test.status = 'skipped';
    } else if (tag === 'failure' || tag === 'error') {
      problem = test ?? { path: ['junit'], name: elements.at(-2)?.name || file, status: 'failed', kind: 'made-up' };
      if (problem.status === 'passed') problem.status = 'failed';
      problem.message = `${problem.message ?? ''}\n${message}\n`;
      if (test && tag === 'error' && standsForOthers(test))
        Object.assign(test, { kind: 'made-up', path: scopeOf(test) });
    }
  });
  parser.on('closetag', ({ name: tag }) => {
    elements.pop();
    closed = elements.length === 0;
    if (tag === 'failure' || tag === 'error') {
      if (problem && !test) tally.add(problem);
      problem = undefined;
    } else if (tag === 'testcase' && test) {
      tally.add(test);
      test = undefined;
    }
  });
  parser.write(xml);
  if (!closed) tally.madeUp(['junit'], `${file} is not a finished JUnit report`);
}

function identify(suite: string, classname: string, name: string): Pick<Finding, 'path' | 'name'> {
  const owner = classname || suite;
  return { path: ['junit', ...owner.split(/[.$]/), name], name: [classname, name].filter(Boolean).join(' > ') };
}

/** What JUnit, pytest and jest-junit call a class or file that failed before its tests could run. */
function standsForOthers({ path, message }: Finding): boolean {
  const name = path.at(-1)!;
  return (
    /^(|initializationError|classMethod)$|Test suite failed to run/.test(name) ||
    name === path.slice(1, -1).join('.') ||
    /^\s*(collection failure|Test suite failed to run)/.test(message ?? '')
  );
}

function scopeOf({ path, message }: Finding): string[] {
  if (message?.includes('collection failure')) return ['junit', ...path.at(-1)!.split('.')];
  return /Test suite failed to run/.test(`${path} ${message}`) ? ['junit'] : path.slice(0, -1);
}
