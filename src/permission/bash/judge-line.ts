import path from 'node:path';
import { type Rule, ruleFor } from '../../task/rule.ts';
import { SHELL_TOOL } from '../../task/tool-names.ts';
import type { Policy } from '../policy.ts';
import { allowedBy, forbiddenBy, type PartRuling, type Ruling } from '../ruling.ts';
import { doubtAboutArguments, doubtAboutFiles, doubtAboutLead, doubtAboutShape } from './doubts.ts';
import { guardAgainst } from './guards.ts';
import { type Line, type Part, textsOf, type Word } from './line.ts';
import { parseLine } from './parse.ts';
import { resembles, startsWith } from './prefix.ts';
import { readingOf } from './read-only.ts';

const MAX_SHOWN = 200;

/** What the rules say about a line of bash. One refused part refuses it all, and every part must be allowed. */
export function judgeLine(command: string, directory: string, policy: Policy): Ruling {
  const line = parseLine(command, path.resolve(policy.root, directory));
  if (line.error) return { decision: 'deny', stage: 'guard', reason: `The command cannot be checked: ${line.error}.` };

  const isTest = policy.commands.includes(command.trim()) && !path.isAbsolute(directory);
  const ofTest = new Set(isTest ? line.parts : policy.commands.flatMap((each) => partsSpelling(each, line, policy)));
  const parts = line.parts.flatMap((part): PartRuling[] => {
    const refused = refusal(part, policy, ofTest.has(part));
    if (!refused && part.incidental) return [];
    return [{ command: show(part), ...(refused ?? (ofTest.has(part) ? TEST : approval(part, line, policy))) }];
  });
  const deciding = STRICTEST_FIRST.map((is) => parts.find(is)).find(Boolean);
  const doubt = isTest || wholeTool(policy) ? undefined : line.doubt;
  if (!deciding || (doubt && deciding.decision === 'allow'))
    return { ...undecided(doubt ?? 'it has no command'), parts };

  const { decision, stage, reason } = deciding;
  const open = parts.filter((part) => part.decision !== 'allow');
  const rules =
    open.length > 0 && open.every((part) => part.rules) ? open.flatMap((part) => part.rules ?? []) : undefined;
  const where = open.length > 0 && parts.length > 1 ? `\`${deciding.command}\`: ` : '';
  return { decision, stage, reason: where + reason, parts, rules };
}

const STRICTEST_FIRST: ((part: Ruling) => boolean)[] = [
  ({ stage }) => stage === 'guard',
  ({ stage }) => stage === 'deny-rule',
  ({ decision }) => decision === 'ask',
  ({ stage }) => stage === 'allow-rule',
  () => true,
];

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
  const matching = (match: 'yes' | 'maybe'): Rule | undefined =>
    shellRules(policy.deny).find(({ words }) => (words ? resembles(part.words, words) : 'yes') === match);
  const sure = matching('yes');
  if (sure) return forbiddenBy(sure);
  const possible = !isTrusted && matching('maybe');
  if (!possible) return undefined;
  const reason = `What it runs is known only at run time, and may be what the deny rule "${possible.text}" forbids. Spell it out.`;
  return { decision: 'deny', stage: 'deny-rule', reason };
}

function approval(part: Part, line: Line, policy: Policy): Ruling {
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
    : 'it is not a known read-only command';
  if (!doubt && policy.mode === 'auto-mode' && !policy.core)
    return { decision: 'allow', stage: 'read-only', reason: 'It only reads the workspace.' };
  const rules = [ruleFor(textsOf(lead ? written : part.words))];
  return { ...undecided(doubt ?? 'it only reads, which is enough only in auto-mode without tools.core'), rules };
}

function show({ lead, words, reads, writes }: Part): string {
  const spell = ({ text, kind }: Word): string =>
    kind === 'literal' && /^$|[\s|&;<>]/.test(text) ? JSON.stringify(text) : text;
  const redirects = [...reads.map((word) => `< ${spell(word)}`), ...writes.map((word) => `> ${spell(word)}`)];
  const text = [...[...lead, ...words].slice(0, MAX_SHOWN).map(spell), ...redirects].join(' ');
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

const ownParts = ({ parts }: Line): Part[] => parts.filter(({ incidental }) => !incidental);
const isSame = (word: Word, other?: Word): boolean => word.text === other?.text && word.kind === other.kind;
const without = (words: Word[], others: Word[]): Word[] =>
  words.filter((word) => !others.some((other) => isSame(word, other)));

/** The parts of `line` that spell a command of the task, word for word and in its order. */
function partsSpelling(command: string, line: Line, policy: Policy): Part[] {
  const wanted = ownParts(parseLine(command, path.join(policy.root, policy.workdir)));
  const parts = ownParts(line);
  const isStart = (index: number): boolean =>
    wanted.every((test, offset) => matches(parts[index + offset], test, policy.root));
  return parts.flatMap((_, index) => (isStart(index) ? parts.slice(index, index + wanted.length) : []));
}

/** What the part has beyond the test's own words must be harmless: `timeout 60`, `CI=1`, `2>/dev/null`. */
function matches(part: Part | undefined, test: Part, root: string): boolean {
  if (part?.words.length !== test.words.length || without(test.lead, part.lead).length > 0) return false;
  if (!test.words.every((word, index) => isSame(word, part.words[index]))) return false;
  const lead = without(part.lead, test.lead);
  const redirects = { reads: without(part.reads, test.reads), writes: without(part.writes, test.writes) };
  if (lead.some(({ kind }) => kind !== 'literal') || doubtAboutLead({ ...part, lead })) return false;
  return !doubtAboutShape({ ...part, ...redirects, words: [], lead: [] }, root);
}
