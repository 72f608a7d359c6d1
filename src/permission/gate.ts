import type { Model } from '../model/model.ts';
import { messageOf } from '../task/errors.ts';
import type { Task } from '../task/task.ts';
import { SHELL_TOOL } from '../task/tool-names.ts';
import type { Effect } from '../tools/tool.ts';
import type { Decision } from '../transcript/format.ts';
import { allowWith } from './allow-with.ts';
import { askJudge, CLASSIFIER_SYSTEM, describeCall, MAX_CALL_CHARS, type Judgement } from './classifier.ts';
import type { Person } from './person.ts';
import { concerns, policyOf } from './policy.ts';
import { applyRules, refuseTool } from './rules.ts';
import type { Ruling } from './ruling.ts';
import { MODES, sensitivityOf } from './sensitivity.ts';

export interface GateOptions {
  task: Task;
  /** The tree's root, as commands see it. */
  root: string;
  sandboxFacts: string;
  classifier: Model;
  /** Why a path, relative to the root, may not be changed. */
  protection(path: string): string | undefined;
  person?: Person;
  signal: AbortSignal;
}

/** `shown` is the call's own arguments. Only a person sees them. */
export type GatedCall = Effect & { shown?: Record<string, unknown> };

export interface Gate {
  /** False for a tool of which no call could be allowed. */
  offers(tool: string): boolean;
  /** Judges the calls of one turn, and never throws. `state` changes whenever a file does. */
  decide(calls: GatedCall[], workspace: { changed: string[]; state: string }): Promise<Decision[]>;
}

type Outcome = Ruling & Pick<Decision, 'classifier'>;

const MAX_SUBJECT_CHARS = 2000;
const OPENINGS: Record<Judgement['answer'], string> = {
  allow: 'The classifier allowed it',
  deny: 'The classifier denied it',
  unsure: 'The classifier was unsure',
  malformed: "The classifier's answer was malformed",
  unavailable: 'The classifier was unavailable',
};

export function createGate({ task, root, sandboxFacts, classifier, protection, person, signal }: GateOptions): Gate {
  const policy = policyOf(task, root, protection);
  const judged = new Map<string, Promise<Judgement>>();

  async function classify(effect: Effect, open: Ruling, changed: string[], state: string): Promise<Outcome> {
    if (JSON.stringify(effect).length > MAX_CALL_CHARS) {
      const reason = `The call is too large to show to the classifier whole (over ${MAX_CALL_CHARS} characters).`;
      return { decision: 'deny', stage: 'classifier', reason };
    }
    const text = describeCall(task, sandboxFacts, effect, changed);
    const key = `${state}\n${text}`;
    const asked =
      judged.get(key) ?? askJudge(classifier, { purpose: 'classifier', system: CLASSIFIER_SYSTEM, text, signal });
    judged.set(key, asked);
    const { answer, reason } = await asked;
    if (answer === 'malformed' || answer === 'unavailable') judged.delete(key);
    const decision = answer === 'allow' ? 'allow' : answer === 'unsure' ? 'ask' : 'deny';
    return { ...open, decision, classifier: answer, reason: `${OPENINGS[answer]}: ${reason}` };
  }

  async function askPerson(calls: GatedCall[], outcomes: Outcome[]): Promise<Outcome[]> {
    const open = calls.flatMap((call, index) => {
      const { decision, reason, rules } = outcomes[index] as Outcome;
      const args =
        call.kind === 'shell' && call.directory !== task.workdir
          ? { in: call.directory }
          : call.kind === 'edit'
            ? call.shown
            : {};
      return decision === 'ask' ? [{ tool: call.tool, subject: subjectOf(call), args: args ?? {}, reason, rules }] : [];
    });
    if (!person || open.length === 0) return outcomes;
    const { allowed, mode } = await person.approve({ task: task.name, mode: policy.mode, calls: open, signal });
    policy.mode = mode;
    const answer = {
      decision: allowed ? 'allow' : 'deny',
      stage: 'person',
      reason: `A person ${allowed ? 'allowed' : 'denied'} it.`,
    } as const;
    return outcomes.map((outcome) => (outcome.decision === 'ask' ? { ...outcome, ...answer } : outcome));
  }

  function toDecision(call: Effect, { decision, stage, reason, classifier, rules }: Outcome): Decision {
    const isUnattended = decision === 'ask' && stage === 'person';
    return {
      tool: call.tool,
      subject: subjectOf(call).replace(new RegExp(`(?<=^.{${MAX_SUBJECT_CHARS}}).+`, 's'), '…'),
      decision: decision === 'allow' ? 'allow' : 'deny',
      stage: isUnattended ? 'mode' : stage,
      reason: isUnattended ? `${reason} In mode ${policy.mode} that needs a person, and nobody is there.` : reason,
      ...(classifier && { classifier }),
      ...(decision !== 'allow' && rules && { allowWith: allowWith(task, rules) }),
    };
  }

  return {
    offers(tool) {
      if (refuseTool(tool, policy)) return false;
      if (tool.includes('_background_') && !tool.startsWith('mcp__') && refuseTool(SHELL_TOOL, policy)) return false;
      // The shell can always run the test command.
      if (person || tool === SHELL_TOOL || policy.allow.some((rule) => concerns(rule, tool))) return true;
      return MODES[policy.mode][sensitivityOf(tool)] !== 'person';
    },

    async decide(calls, { changed, state }) {
      const effects = calls.map(({ shown, ...effect }) => effect);
      const rulings = await Promise.all(effects.map((effect) => applyRules(effect, policy).catch(failClosed)));
      const willChange = effects.map((effect, index) =>
        (effect.kind === 'edit' || effect.kind === 'delete') && rulings[index]?.decision !== 'deny' ? effect.paths : [],
      );
      const classified = await Promise.all(
        rulings.map((ruling, index) => {
          if (ruling.stage !== 'classifier') return ruling;
          const pending = [...new Set([...changed, ...willChange.slice(0, index).flat()])];
          return classify(effects[index] as Effect, ruling, pending, state).catch(failClosed);
        }),
      );
      const outcomes = await askPerson(calls, classified).catch((error) =>
        classified.map((outcome) => (outcome.decision === 'ask' ? failClosed(error) : outcome)),
      );
      return effects.map((effect, index) => toDecision(effect, outcomes[index] as Outcome));
    },
  };
}

function failClosed(error: unknown): Ruling {
  return { decision: 'deny', stage: 'guard', reason: `The call could not be judged: ${messageOf(error)}` };
}

function subjectOf(effect: Effect): string {
  if (effect.kind === 'shell') return effect.command;
  return effect.kind === 'other' ? JSON.stringify(effect.args) : effect.paths.join(', ');
}
