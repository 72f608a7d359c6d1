/** At most `max` lines, and then a note that there are more and how to see them. */
export function listing(lines: string[], max: number, complete: boolean, advice: string): string {
  if (lines.length <= max && complete) return lines.join('\n');
  const note = lines.length > max ? `Only the first ${max} are shown.` : 'The search was stopped at its limit.';
  return [...lines.slice(0, max), `[${note} ${advice}]`].join('\n');
}
