import type { Clock } from '../agent/clock.ts';
import type { Meter } from '../agent/meter.ts';
import type { Model } from '../model/model.ts';
import type { Person } from '../permission/person.ts';
import type { Site } from '../sandbox/site.ts';
import type { Reported } from '../suite/lead.ts';
import type { Environment, Task } from '../task/task.ts';
import type { Result } from '../transcript/format.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Snapshot } from '../workspace/snapshot.ts';
import type { PastFlakes } from './flake-record.ts';
import type { Shared } from './shared.ts';

/** What an earlier run found for a task, with its verified patch or its attempt. */
export interface Earlier {
  result: Result;
  patch: Buffer | undefined;
}

/** One task, and what its run is given. */
export type Job = Readonly<{
  task: Task;
  env: Environment;
  /** Absolute paths that no sandbox may see. */
  hide: string[];
  snapshot: Snapshot;
  sites: Shared<Site>;
  transcript: Transcript;
  clock: Clock;
  meter: Meter;
  models: (id: string) => Model;
  person?: Person;
  earlier?: Earlier;
  pastFlakes: PastFlakes;
  failed?: readonly Reported[];
  /** Judge this patch, and ask no model for one. */
  patch?: Buffer;
}>;
