import { distance } from 'fastest-levenshtein';

const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '').slice(0, 100);

/** The name that `typed` is most likely a slip for, or undefined when none is within `slips` edits. */
export function nearest(typed: string, names: readonly string[], slips = Infinity): string | undefined {
  const [best] = names
    .map((name) => ({ name, edits: distance(plain(typed), plain(name)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= slips ? best.name : undefined;
}
