import * as z from 'zod';
import { quote } from '../../sandbox/quote.ts';
import { isCredentialFile } from '../../workspace/credentials.ts';
import { defineTool } from '../define-tool.ts';
import type { Tool, Workbench } from '../tool.ts';
import { listing } from './listing.ts';
import { matchGlob } from './match-glob.ts';
import { locate, pathOf, revisit, shownOf } from './place.ts';
import { query, type Answer } from './query.ts';
import { walk } from './walk.ts';

const MAX_MATCHES = 100;
const MAX_LINE = 300;
const MAX_PATTERN = 2000;

export function grepSearch(bench: Workbench): Tool {
  return defineTool({
    name: 'grep_search',
    description: 'Search file contents by regex.',
    parameters: { pattern: z.string(), dir_path: z.string().optional(), include_pattern: z.string().optional() },
    async prepare({ pattern, dir_path, include_pattern }) {
      if (!pattern || pattern.length > MAX_PATTERN || /[\0\n]/.test(pattern)) {
        throw new Error(`pattern must be one line of 1 to ${MAX_PATTERN} characters.`);
      }
      const place = await locate(bench, dir_path);
      return {
        effect: { kind: 'read', paths: [place.path] },
        async run() {
          const walked = await walk(bench, await revisit(bench, place));
          const included = include_pattern ? await matchGlob(walked.files, include_pattern, place) : walked.files;
          const files = included.filter((file) => !isCredentialFile(pathOf(bench, file)));
          if (files.length === 0) return { text: `No file to search in ${place.shown}. Check include_pattern.` };

          const { records, complete, stderr } = await grep(bench, pattern, files);
          const lines = records.map((line) => shorten(bench.redact(line.replace(/\r$/, ''))));
          const text = listing(lines, MAX_MATCHES, complete && walked.complete, 'Narrow pattern or dir_path.');
          // xargs complains when `head` has had enough, which is no news.
          const warnings = stderr.split('\n').filter((line) => !line.startsWith('xargs:'));
          return {
            text: [...warnings.slice(0, 3), text || `No match in ${files.length} files.`].filter(Boolean).join('\n'),
          };
        },
      };
    },
  });
}

/** Takes the pattern in the first dialect that this grep accepts it in. Case counts once the pattern has a capital. */
function grep(bench: Workbench, pattern: string, files: string[]): Promise<Answer> {
  const ignoreCase = /[A-Z]/.test(pattern.replace(/\\./g, '')) ? '' : '-i';
  const script = `pattern=${quote(pattern)}
for dialect in -P -E -F; do grep $dialect -e "$pattern" </dev/null 2>/dev/null; (($? < 2)) && break; done
[[ $dialect == -F ]] && echo '[The pattern is no valid regex, so it was taken as plain text.]' >&2
xargs -0 grep $dialect ${ignoreCase} -snIH -e "$pattern" -- | head -n ${MAX_MATCHES + 1}`;
  return query(bench, script, { input: files.map((file) => `${shownOf(bench, file)}\0`).join(''), separator: '\n' });
}

function shorten(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)} [${line.length - MAX_LINE} more characters]` : line;
}
