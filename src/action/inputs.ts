import * as core from '@actions/core';
import { UsageError } from '../task/errors.ts';

/** An empty input means the default. */
export function input(name: string): string | undefined {
  return core.getInput(name) || undefined;
}

/** One entry a line, since a path may hold spaces and a glob commas. */
export function listInput(name: string): string[] {
  return core.getMultilineInput(name).filter(Boolean);
}

export function choiceInput<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
  const given = input(name);
  const choice = choices.find((choice) => choice === given?.toLowerCase());
  if (given === undefined || choice) return choice;
  throw new UsageError(`The input ${name} must be one of ${choices.join(', ')}, not ${JSON.stringify(given)}.`);
}

/** Masks a secret in the job's log, and takes it out of what child processes inherit. */
export function secretInput(name: string, variable: string): string | undefined {
  const secret = input(name) ?? process.env[variable];
  delete process.env[`INPUT_${name.toUpperCase()}`];
  if (secret) core.setSecret(secret);
  return secret;
}
