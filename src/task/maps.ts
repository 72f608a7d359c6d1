/** Sets a weight, unless the key has a higher one. */
export function raise<Key>(weights: Map<Key, number>, key: Key, weight: number): void {
  if (weight > (weights.get(key) ?? 0)) weights.set(key, weight);
}

/** The first `max` lines, and then one that counts the rest. */
export function atMost(max: number, lines: readonly string[]): string[] {
  return lines.length > max ? [...lines.slice(0, max), `and ${lines.length - max} more`] : [...lines];
}
