export interface DiffLine {
  kind: 'file' | 'header' | 'hunk' | 'added' | 'removed' | 'context' | 'remark';
  text: string;
  /** The line's number in the old file and in the new one, where it has them. */
  before?: number;
  after?: number;
}

/** Within a hunk `--- x` is a removed line, so what a line is depends on where it stands. */
export function diffLines(diff: string): DiffLine[] {
  let [before, after] = [0, 0];
  let inHunk = false;
  return diff
    .replace(/\n$/, '')
    .split('\n')
    .map((text): DiffLine => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (hunk) {
        [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
        return { kind: 'hunk', text };
      }
      if (text.startsWith('diff --git ')) {
        inHunk = false;
        return { kind: 'file', text };
      }
      if (text.startsWith('\\')) return { kind: 'remark', text };
      if (!inHunk) return { kind: 'header', text };
      if (text.startsWith('+')) return { kind: 'added', text, after: after++ };
      if (text.startsWith('-')) return { kind: 'removed', text, before: before++ };
      return { kind: 'context', text, before: before++, after: after++ };
    });
}
