// Real regressions from npm, through the built command. The scripted model may edit only lines that it was shown.
import assert from 'node:assert/strict';
import os from 'node:os';
import path from 'node:path';
import test from 'node:test';
import { BIN, OURS } from '../../../bench/support/agents.js';
import { attempt } from '../../../bench/support/attempt.js';
import { REAL_BUGS, realBug } from '../../../bench/support/projects.js';

test("every author's fix is accepted, and nearly all need one request of under 64 KB", async () => {
  const missed = [];
  for (const described of REAL_BUGS) {
    const bug = await realBug(described, path.join(os.tmpdir(), 'agent-run-real-bugs'));
    const { requests, bytes } = await attempt({ ...OURS, bin: BIN }, bug);
    if (requests > 1 || bytes > 64 * 1024) missed.push(`${bug.id}: ${requests} requests, ${bytes} bytes`);
  }
  assert.ok(missed.length <= 1, missed.join('\n'));
});
