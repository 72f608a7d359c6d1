import type { Decision } from './format.ts';

const STRING = /"(?:\\.|[^"\\])*"/g;
const FIRST_LIST = new RegExp(`\\[(?:${STRING.source}(?:, )?)*\\]`);

/**
 * The lines of YAML that allow all of one task's denied calls. Each denial's own line sets a whole key, so two of them
 * cannot both be pasted. Those of one key differ only in their first list.
 */
export function rulesThatAllow(denials: readonly Decision[]): string[] {
  const lines = denials.flatMap(({ allowWith }) => allowWith ?? []);
  return [...Map.groupBy(lines, (line) => line.replace(FIRST_LIST, '[]'))].map(([frame, alike]) => {
    const items = new Set(alike.flatMap((line) => FIRST_LIST.exec(line)?.[0].match(STRING) ?? []));
    return frame.replace(FIRST_LIST, () => `[${[...items].join(', ')}]`);
  });
}
