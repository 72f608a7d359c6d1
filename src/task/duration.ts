const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const TERM = /(\d+(?:\.\d+)?) *(ms|milliseconds?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)(?![a-z]) */gy;

/** Milliseconds in `90s`, `1h30m` or `20 min`. A bare number has no meaning, since its unit would be a guess. */
export function parseDuration(text: string): number | undefined {
  const typed = text.trim().toLowerCase();
  let ms = 0;
  let read = 0;
  for (const [term, amount, unit = ''] of typed.matchAll(TERM)) {
    ms += Number(amount) * UNITS[(/^(ms|mil)/.test(unit) ? 'ms' : unit[0]) as keyof typeof UNITS];
    read += term.length;
  }
  return read > 0 && read === typed.length ? Math.round(ms) : undefined;
}

/** The inverse of `parseDuration`: 5400000 is `1h30m`. */
export function formatDuration(ms: number): string {
  let left = Math.round(ms);
  let text = '';
  for (const [unit, size] of Object.entries(UNITS)) {
    if (left >= size) text += `${Math.floor(left / size)}${unit}`;
    left %= size;
  }
  return text || '0s';
}
