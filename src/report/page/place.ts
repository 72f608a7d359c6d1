// All that the page shows follows from its address, so that links, Back and a reload agree with what is on screen.
export type Place = Partial<Record<'task' | 'step' | 'search' | 'verdict' | 'denials', string>>;

export function currentPlace(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The current address with `changes`, and no step unless they name one. */
export function linkTo(changes: Place): string {
  const fields = Object.entries({ ...currentPlace(), step: '', ...changes });
  return `#${new URLSearchParams(fields.filter(([, value]) => value))}`;
}

export function wordsOf({ search = '' }: Place): string[] {
  return search.toLowerCase().split(/\s+/).filter(Boolean);
}
