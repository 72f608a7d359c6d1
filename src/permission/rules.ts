import path from 'node:path';
import { SHELL_TOOL } from '../task/tool-names.ts';
import type { Effect } from '../tools/tool.ts';
import { judgeInput, judgeLine } from './bash/judge-line.ts';
import { isInside, place } from './paths.ts';
import { concerns, type Policy } from './policy.ts';
import { allowedBy, forbiddenBy, type Ruling } from './ruling.ts';
import { MODES, sensitivityOf } from './sensitivity.ts';

/** Guards, deny rules, allow rules, the mode: the first answer wins. */
export function applyRules(effect: Effect, policy: Policy): Ruling {
  if (effect.kind === 'shell') return ruleOnCommand(effect.command, effect.directory, policy);
  const refused = guard(effect, policy) ?? refuseTool(effect.tool, policy);
  if (refused) return refused;
  const rule = policy.allow.find((rule) => !rule.words && concerns(rule, effect.tool));
  if (rule) return allowedBy(rule);
  const reason = `No rule allows ${effect.tool}.`;
  return applyMode({ decision: 'ask', stage: 'mode', reason, rules: [effect.tool] }, effect.tool, policy);
}

/** Whether some call of `tool` could be allowed. */
export function mayAllow(tool: string, policy: Policy, hasPerson: boolean): boolean {
  const needsShell = /^[a-z]+_background_/.test(tool);
  if (refuseTool(tool, policy) || (needsShell && refuseTool(SHELL_TOOL, policy))) return false;
  // The shell can always run the test command.
  if (hasPerson || tool === SHELL_TOOL || policy.allow.some((rule) => concerns(rule, tool))) return true;
  return MODES[policy.mode][sensitivityOf(tool)] !== 'person';
}

function refuseTool(tool: string, { deny, core }: Policy): Ruling | undefined {
  const rule = deny.find((rule) => !rule.words && concerns(rule, tool));
  if (rule) return forbiddenBy(rule);
  // Without give_up, a model that is stuck could only go on spending.
  if (!core || tool === 'give_up' || core.some((rule) => concerns(rule, tool))) return undefined;
  return { decision: 'deny', stage: 'deny-rule', reason: `tools.core does not list ${tool}.`, rules: [tool] };
}

function ruleOnCommand(command: string, directory: string, policy: Policy): Ruling {
  const ruling = judgeLine(command, directory, policy);
  const unavailable = ruling.decision !== 'deny' && refuseTool(SHELL_TOOL, policy);
  if (unavailable) return unavailable;
  const settle = <Some extends Ruling>(open: Some): Some => {
    if (open.decision !== 'ask') return open;
    if (!policy.core) return { ...open, ...applyMode(open, SHELL_TOOL, policy) };
    const reason = `${open.reason} tools.core limits the shell to the commands that it lists.`;
    return { ...open, decision: 'deny', stage: 'deny-rule', reason };
  };
  return { ...settle(ruling), parts: ruling.parts?.map(settle) };
}

function applyMode(open: Ruling, tool: string, { mode }: Policy): Ruling {
  const judge = MODES[mode][sensitivityOf(tool)];
  if (judge === 'allowed')
    return { decision: 'allow', stage: 'mode', reason: `Mode ${mode} allows ${tool}.`, rules: undefined };
  return { ...open, stage: judge };
}

function guard(effect: Exclude<Effect, { kind: 'shell' }>, policy: Policy): Ruling | undefined {
  if (effect.kind === 'other') {
    const { input } = effect.args;
    return effect.tool === 'send_background_input' && typeof input === 'string' ? judgeInput(input, policy) : undefined;
  }
  const { root, isSecret, protection } = policy;
  const deny = (reason: string): Ruling => ({ decision: 'deny', stage: 'guard', reason });
  const { paths } = effect;
  const outside = paths.find((file) => !isInside(place(root, path.resolve(root, file))));
  if (outside) return deny(`${outside} is outside the workspace.`);
  const secret = paths.find((file) => isSecret(path.resolve(root, file)));
  if (secret) return deny(`${secret} is a credential file.`);
  if (effect.kind === 'read') return undefined;
  const intent = effect.kind === 'unlock' ? 'unlock' : effect.onlyAdds ? 'add' : 'change';
  const locked = paths.filter((file) => protection(file, intent));
  if (!locked[0]) return undefined;
  const way = protection(locked[0], 'unlock') ? ' It cannot be unlocked.' : '';
  return { ...deny(`${locked[0]} is protected (${protection(locked[0], intent)}).${way}`), locked };
}
