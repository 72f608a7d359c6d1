import { messageOf } from '../task/errors.ts';
import type { Environment } from '../task/task.ts';
import type { Destination, DestinationFlags } from './destination.ts';
import type { PullRequest, PullRequests } from './pull-requests.ts';
import type { Remote } from './remote.ts';
import type { ScratchGit } from './scratch-git.ts';
import { RefusedPatch } from './untrusted-patch.ts';

/** See docs/publish.md. */
export type PublishOutcome =
  | 'opened'
  | 'updated'
  | 'closed'
  | 'commented'
  | 'pushed'
  | 'resolved'
  | 'unchanged'
  | 'declined'
  | 'left-alone'
  | 'outdated'
  | 'refused'
  | 'failed';

/** What became of one task's result. */
export interface Publication extends Omit<PublishStep, 'pull'> {
  task: string;
  branch: string;
  number?: number;
  url?: string;
}

export interface PublishStep {
  outcome: PublishOutcome;
  reason: string;
  pull?: PullRequest;
}

export interface PublishOptions extends DestinationFlags {
  results: string;
  /** Its number, as it was typed. */
  pullRequest?: string;
  push?: boolean;
  dryRun?: boolean;
  env: Environment;
  cwd: string;
  log: (line: string) => void;
}

/** What the tasks of one `publish` share. */
export interface Publishing extends Omit<PublishOptions, keyof DestinationFlags> {
  destination: Destination;
  pulls: PullRequests;
  tell: (publication: Publication) => void;
}

/** `Publishing`, once the base branch is fetched. */
export interface Publisher extends Publishing {
  git: ScratchGit;
  remote: Remote;
}

export function stepOfError(error: unknown): PublishStep {
  return { outcome: error instanceof RefusedPatch ? 'refused' : 'failed', reason: messageOf(error) };
}

export function isFailure({ outcome }: Publication): boolean {
  return outcome === 'outdated' || outcome === 'refused' || outcome === 'failed';
}
