import * as core from '@actions/core';
import { describeEvent } from '../report/terminal.ts';
import { visible, withoutLogCommands } from '../report/text.ts';
import type { Event } from '../transcript/format.ts';

/** Text that the runner shows and does not obey. All that the Action prints goes through here. */
export function inert(text: string): string {
  return withoutLogCommands(visible(text));
}

export function say(text: string): void {
  core.info(inert(text));
}

/**
 * One log group for each task. Groups cannot overlap, so the oldest unfinished task is shown as it goes,
 * and the lines of the others wait for their turn.
 */
export function createTaskLog(): { event: (task: string, event: Event) => void; close: () => void } {
  const queue = new Map<string, { lines: string[]; begun: boolean; ended: boolean }>();

  function flush(everything: boolean): void {
    for (const [task, group] of queue) {
      if (!group.begun) core.startGroup(inert(task));
      group.begun = true;
      group.lines.splice(0).forEach(say);
      if (!group.ended && !everything) return;
      core.endGroup();
      queue.delete(task);
    }
  }

  return {
    event(task, event) {
      const group = queue.get(task) ?? { lines: [], begun: false, ended: false };
      queue.set(task, group);
      const line = describeEvent(event);
      if (line) group.lines.push(line);
      group.ended ||= event.type === 'result';
      flush(false);
    },
    close: () => flush(true),
  };
}
