import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Environment } from '../task/task.ts';

const side = z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() }).partial();
const text = z.string().nullable();
const pullSchema = z.object({ number: z.number(), state: z.string(), title: text, body: text, head: side, base: side });
const eventSchema = z.object({ pull_request: pullSchema.partial().nullish() });

interface EventPullRequest {
  number: number | undefined;
  /** The name of the branch that it goes into. */
  base: string | undefined;
  /** Its title and text. */
  description: string;
  isFork: boolean;
}

/** The open pull request that started the workflow, if one did. */
export function pullRequestOfEvent(env: Environment): EventPullRequest | undefined {
  const { GITHUB_EVENT_PATH, GITHUB_REPOSITORY } = env;
  const pull = GITHUB_EVENT_PATH && eventSchema.parse(JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8'))).pull_request;
  if (!pull || pull.state === 'closed') return undefined;
  const { number, title, body, head, base } = pull;
  return {
    number,
    base: base?.ref,
    description: [title, body].filter(Boolean).join('\n\n'),
    // The repository is null once the fork is deleted.
    isFork: head?.repo !== undefined && head.repo?.full_name !== GITHUB_REPOSITORY,
  };
}
