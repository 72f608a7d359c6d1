// What html.ts puts into the page, and how the script gets it back out.
import type { Result, StoredTranscript, Summary } from '../../transcript/format.ts';

export interface PageRun {
  run: Summary['run'];
  /** The results folder as seen from the repository's root, for commands. */
  folder: string;
}

export interface PageTask {
  result: Result;
  diff?: string;
  /** Which of the page's transcripts is this task's. */
  stored?: number | 'too long';
}

export function loadRun(): PageRun {
  const written = JSON.parse(document.querySelector('script.run')?.textContent ?? '') as PageRun;
  if (location.protocol !== 'file:') return written;
  // Opened from a disk, the page knows where the results are now, wherever they were written.
  // A path may hold a bare `%`, which a query's decoder lets through and `decodeURIComponent` does not.
  const file = new URLSearchParams(`file=${location.pathname.replace(/[+&]/g, encodeURIComponent)}`).get('file') ?? '';
  const folder = file.replace(/^\/(?=\w:)|\/[^/]*$/g, '');
  return { ...written, folder };
}

export function loadTasks(): PageTask[] {
  return [...document.querySelectorAll('script.task')].map((block) => JSON.parse(block.textContent) as PageTask);
}

export async function loadTranscript(index: number): Promise<StoredTranscript> {
  if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  const block = document.querySelectorAll('script[type="application/gzip"]').item(index);
  const bytes = Uint8Array.from(atob(block.textContent), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(unpacked).json()) as StoredTranscript;
}
