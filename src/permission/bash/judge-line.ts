import path from 'node:path';
import { ruleFor, type Rule } from '../../task/rule.ts';
import { SHELL_TOOL } from '../../task/tool-names.ts';
import type { Policy } from '../policy.ts';
import type { PartRuling, Ruling } from '../ruling.ts';
import { doubtAboutArguments, doubtAboutFiles, doubtAboutLead, doubtAboutShape } from './doubts.ts';
import { guardAgainst } from './guards.ts';
import { textsOf, type Line, type Part, type Word } from './line.ts';
import { parseLine } from './parse.ts';
import { resembles, startsWith } from './prefix.ts';
import { readingOf } from './read-only.ts';

const MAX_SHOWN = 200;

/** What the rules say about a line of bash. One refused part refuses it all, and every part must be allowed. */
export function judgeLine(command: string, directory: string, policy: Policy): Ruling {
  const line = parseLine(command, path.resolve(policy.root, directory));
  if (line.error) return { decision: 'deny', stage: 'guard', reason: `The command cannot be checked: ${line.error}.` };

  const ofTest = testParts(line, policy);
  const isTest = command.trim() === policy.test;
  const parts = line.parts.flatMap((part): PartRuling[] => {
    const ruling = refusal(part, policy, isTest || ofTest.has(part));
    if (!ruling && part.incidental) return [];
    return [{ command: show(part), ...(ruling ?? (isTest || ofTest.has(part) ? TEST : approval(part, line, policy))) }];
  });
  const open = parts.filter(({ decision }) => decision === 'ask');
  const doubt = isTest ? undefined : (line.doubt ?? (parts.length === 0 ? 'it has no command' : undefined));
  const deciding = parts.find(({ stage }) => stage === 'guard') ??
    parts.find(({ decision }) => decision === 'deny') ??
    open[0] ??
    (doubt && !wholeTool(policy) ? { ...undecided(doubt), command: '' } : undefined) ??
    parts.find(({ stage }) => stage === 'allow-rule') ??
    parts[0] ?? { ...undecided('it has no command'), command: '' };

  const { command: culprit, decision, stage, reason } = deciding;
  const isFixable = open.length > 0 && !doubt && open.every(({ rules }) => rules);
  const rules = isFixable ? [...new Set(open.flatMap((part) => part.rules ?? []))] : undefined;
  const where = culprit && parts.length > 1 && decision !== 'allow' ? ` (in \`${culprit}\`)` : '';
  return {
    decision,
    stage,
    reason: reason.replace(/\.$/, () => `${where}.`),
    parts,
    ...(decision === 'ask' && { rules }),
  };
}

/** Text that is typed into a running program may be bash. It is refused only for what it plainly says. */
export function judgeInput(input: string, policy: Policy): Ruling | undefined {
  const { parts } = parseLine(input, path.join(policy.root, policy.workdir));
  return parts.map((part) => refusal(part, policy, true)).find(Boolean);
}

const TEST: Ruling = { decision: 'allow', stage: 'allow-rule', reason: "It is the task's test command." };
const undecided = (why: string): Ruling => ({ decision: 'ask', stage: 'mode', reason: `No rule allows it: ${why}.` });
const shellRules = (rules: Rule[]): Rule[] => rules.filter(({ tool }) => tool === SHELL_TOOL);
const wholeTool = (policy: Policy): Rule | undefined => shellRules(policy.allow).find(({ words }) => !words);

function refusal(part: Part, policy: Policy, isTrusted: boolean): Ruling | undefined {
  const guarded = guardAgainst(part, policy.isSecret);
  if (guarded) return { decision: 'deny', stage: 'guard', reason: `No mode allows ${guarded}.` };
  const matches = shellRules(policy.deny).map(({ text, words }) => ({
    text,
    match: words ? resembles(part.words, words) : 'yes',
  }));
  const sure = matches.find(({ match }) => match === 'yes');
  if (sure) return { decision: 'deny', stage: 'deny-rule', reason: `The deny rule "${sure.text}" forbids it.` };
  const possible = !isTrusted && matches.find(({ match }) => match === 'maybe');
  if (!possible) return undefined;
  const reason = `What it runs is known only at run time, and may be what the deny rule "${possible.text}" forbids. Spell it out.`;
  return { decision: 'deny', stage: 'deny-rule', reason };
}

function approval(part: Part, line: Line, policy: Policy): Ruling {
  const allowedBy = (rule: Rule): Ruling => ({
    decision: 'allow',
    stage: 'allow-rule',
    reason: `The allow rule "${rule.text}" covers it.`,
  });
  const everything = wholeTool(policy);
  if (everything) return allowedBy(everything);
  const shape = line.doubt ?? doubtAboutShape(part, policy.root);
  if (shape) return undecided(shape);
  if (part.words.length === 0) return { decision: 'allow', stage: 'read-only', reason: 'It only redirects output.' };

  const lead = doubtAboutLead(part);
  const written = [...part.lead, ...part.words];
  let doubt = lead;
  for (const rule of shellRules(policy.allow)) {
    const { words = [] } = rule;
    const spellsLead = words.length > part.lead.length && startsWith(written, words);
    if (!spellsLead && (lead || !startsWith(part.words, words))) continue;
    doubt = doubtAboutArguments(part, words.length - (spellsLead ? part.lead.length : 0), policy.root);
    if (!doubt) return allowedBy(rule);
  }
  const reading = readingOf(part.words);
  doubt ??= reading
    ? (reading.doubt ?? doubtAboutFiles(part, reading.files, policy.root))
    : 'it is not known to only read';
  if (!doubt && policy.mode === 'auto-mode' && !policy.core)
    return { decision: 'allow', stage: 'read-only', reason: 'It only reads the workspace.' };
  const rules = [ruleFor(textsOf(lead ? written : part.words))];
  return { ...undecided(doubt ?? 'commands that only read need a rule too, with these settings'), rules };
}

/** The parts that spell the test command, word for word and in its order. Output may be sent on or thrown away. */
function testParts(line: Line, policy: Policy): Set<Part> {
  const own = ({ parts }: Line): Part[] => parts.filter(({ incidental }) => !incidental);
  const wanted = own(parseLine(policy.test, path.join(policy.root, policy.workdir)));
  const parts = own(line);
  const same = (some: Word[], others: Word[]): boolean => JSON.stringify(some) === JSON.stringify(others);
  const matches = (part: Part | undefined, test: Part): boolean => {
    if (!part || !same(part.words, test.words)) return false;
    const beyond = (key: 'lead' | 'reads' | 'writes'): Word[] =>
      part[key].filter((word) => !test[key].some((other) => same([word], [other])));
    const extra = { ...part, words: [], lead: [], reads: beyond('reads'), writes: beyond('writes') };
    const lead = beyond('lead');
    return (
      !doubtAboutShape(extra, policy.root) &&
      !doubtAboutLead({ ...part, lead }) &&
      lead.every(({ kind }) => kind === 'literal')
    );
  };
  const isStart = (index: number): boolean => wanted.every((test, offset) => matches(parts[index + offset], test));
  return new Set(parts.flatMap((_, index) => (isStart(index) ? parts.slice(index, index + wanted.length) : [])));
}

function show({ lead, words, reads, writes }: Part): string {
  const spell = ({ text, kind }: Word): string =>
    kind === 'literal' && /^$|[\s|&;<>]/.test(text) ? JSON.stringify(text) : text;
  const redirects = [...reads.map((word) => `< ${spell(word)}`), ...writes.map((word) => `> ${spell(word)}`)];
  const text = [...[...lead, ...words].slice(0, MAX_SHOWN).map(spell), ...redirects].join(' ');
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
