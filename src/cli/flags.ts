import manifest from '../../package.json' with { type: 'json' };
import { UsageError } from '../task/errors.ts';

export const VERSION = manifest.version;
export const DEFAULT_OUT = 'agent-run-results';

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new UsageError(`--shard must be I/N with I from 1 to N, such as 1/4, not "${text}"`);
}

export function parseConcurrency(text: string): number {
  if (/^\s*[1-9]\d*\s*$/.test(text)) return Number(text);
  throw new UsageError(`--concurrency must be a whole number from 1, not "${text}"`);
}

export function parseMaxCost(text: string): number {
  if (/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.test(text)) return Number(text.replace('$', ''));
  throw new UsageError(`--max-cost must be an amount of US dollars, such as 5 or 0.50, not "${text}"`);
}
