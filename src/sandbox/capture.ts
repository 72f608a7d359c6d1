import { StringDecoder } from 'node:string_decoder';

/** How runners and compilers announce a failure, then the vaguer words that ordinary logs use too. */
const SIGNS = [
  /not ok \d|FAIL|AssertionError|AssertionFailed|Traceback \(|panicked at|panic: |error\[E|\n {2}\d+\) |\nE {3}|✖|●/,
  /Error\b|Exception\b|ERROR|error:|error TS|[Ff]ailed|[Ff]ailure/,
];
const BLOCK_CHARS = 1500;
const LEAD_CHARS = 200;
const NOTE_CHARS = 48;
const MUTED_CHARS = 120;
const MAX_MUTED = 8;

interface Span {
  start: number;
  text: string;
}

/** Keeps the stretches that follow signs of failure, and nothing twice, so that a noisy log cannot crowd them out. */
class FailureBlocks {
  readonly spans: Span[] = [];
  readonly #seen = new Set<string>();
  #sign: RegExp;
  #muted = 0;
  room: number;

  constructor(sign: RegExp, room: number) {
    this.#sign = new RegExp(sign, 'g');
    this.room = room;
  }

  /** Takes the blocks that start between `from` and `to`; `text` itself starts at `offset` of the whole output. */
  scan(text: string, from: number, to: number, offset = 0): void {
    for (let at = from; this.room > LEAD_CHARS * 2;) {
      this.#sign.lastIndex = at;
      const { index: found = to, 0: sign = '' } = this.#sign.exec(text) ?? {};
      if (found >= to) return;
      const start = Math.min(found, cutAfter(text, Math.max(at, found - LEAD_CHARS), LEAD_CHARS));
      const end = cutBefore(text, start + Math.min(BLOCK_CHARS, this.room - NOTE_CHARS), BLOCK_CHARS / 2);
      const block = text.slice(start, end);
      const likeness = block.slice(found - start, found - start + LEAD_CHARS).replace(/\d+/g, '');
      if (this.#seen.has(likeness) && this.#mute(text.slice(found + sign.length, found + sign.length + MUTED_CHARS))) {
        at = found + 1;
        continue;
      }
      if (!this.#seen.has(likeness)) {
        this.#seen.add(likeness);
        // A copy, since a slice would keep all of `text` alive.
        this.spans.push({ start: offset + start, text: Buffer.from(block).toString() });
        this.room -= block.length + NOTE_CHARS;
      }
      at = Math.max(end, found + 1);
    }
  }

  /** Makes the search itself step over a line that repeats, so that a failure among its copies is still found. */
  #mute(rest: string): boolean {
    if (this.#muted++ >= MAX_MUTED) return false;
    const pattern = rest.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\d+/g, '\\d+');
    this.#sign = new RegExp(`(?:${this.#sign.source})(?!${pattern})`, 'g');
    return true;
  }
}

/** A cut falls between lines, or else between words, so that it does not leave half a secret. */
function cutBefore(text: string, at: number, reach: number): number {
  if (at >= text.length) return text.length;
  const from = Math.max(0, at - reach);
  const near = text.slice(from, at);
  return from + (near.lastIndexOf('\n') + 1 || near.lastIndexOf(' ') + 1);
}

function cutAfter(text: string, at: number, reach: number): number {
  if (at <= 0) return 0;
  const near = text.slice(at - 1, at + reach);
  return at - 1 + (near.indexOf('\n') + 1 || near.indexOf(' ') + 1 || near.length);
}

function join(spans: Span[]): string {
  let joined = '';
  let end = 0;
  for (const { start, text } of spans.sort((a, b) => a.start - b.start)) {
    if (start > end) joined += `${joined.endsWith('\n') ? '' : '\n'}[... ${start - end} characters cut ...]\n`;
    joined += text.slice(Math.max(0, end - start));
    end = Math.max(end, start + text.length);
  }
  return joined;
}

/** Shortens text to its start, its failure blocks and its end, and says what was cut. */
export function clip(text: string, maxChars = 16_000): string {
  if (text.length <= maxChars) return text;
  if (maxChars < NOTE_CHARS * 2) return `${text.slice(0, Math.max(0, maxChars - 1))}…`.slice(0, maxChars);
  const edge = Math.floor((maxChars - NOTE_CHARS) / 8);
  const spans: Span[] = [];
  let room = maxChars - NOTE_CHARS - edge * 3;
  for (const sign of SIGNS) {
    const blocks = new FailureBlocks(sign, room);
    blocks.scan(text, Math.max(0, edge - LEAD_CHARS * 2), text.length - edge);
    spans.push(...blocks.spans);
    room = blocks.room;
  }
  const headEnd = edge + Math.floor(room / 3);
  const tailStart = text.length - edge * 2 - Math.floor((room * 2) / 3);
  const head = text.slice(0, cutBefore(text, headEnd, Math.min(edge, LEAD_CHARS)));
  const start = cutAfter(text, tailStart, Math.min(edge, LEAD_CHARS));
  return join([{ start: 0, text: head }, ...spans, { start, text: text.slice(start) }]);
}

const HEAD_CHARS = 32_000;
const TAIL_CHARS = 64_000;
const WINDOW_CHARS = 256_000;

/** Output of any size, held in about 256 KB: its start, its failure blocks and its end. */
export class Capture {
  readonly #decoder = new StringDecoder();
  readonly #blocks = SIGNS.map((sign, index) => new FailureBlocks(sign, index === 0 ? 110_000 : 40_000));
  #head: Span | undefined;
  #window = '';
  #offset = 0;

  write(chunk: Buffer | string): void {
    this.#window += typeof chunk === 'string' ? chunk : this.#decoder.write(chunk);
    // Once output has overflowed, a small window keeps each string short-lived and cheap to collect.
    if (this.#window.length > (this.#head ? TAIL_CHARS * 1.5 : WINDOW_CHARS)) this.#slide();
  }

  text(): string {
    if (!this.#head) return this.#window;
    this.#slide();
    const blocks = this.#blocks.flatMap(({ spans }) => spans);
    return join([this.#head, ...blocks, { start: this.#offset, text: this.#window }]);
  }

  #slide(): void {
    const window = this.#window;
    this.#head ??= { start: 0, text: window.slice(0, cutBefore(window, HEAD_CHARS, BLOCK_CHARS)) };
    const cut = cutAfter(window, window.length - TAIL_CHARS, BLOCK_CHARS);
    const overlapping = window.slice(0, cut + BLOCK_CHARS);
    for (const blocks of this.#blocks) blocks.scan(overlapping, 0, cut, this.#offset);
    this.#window = window.slice(cut);
    this.#offset += cut;
  }
}
