// The only way in which text enters the page: as text nodes, with whatever is invisible spelt out.
import { HIDDEN, spellOut } from '../text.ts';
import { linkTo } from './place.ts';

export type Child = Node | string | false | undefined | Child[];

/** `el('p.note.quiet', ...)` makes a `<p class="note quiet">`. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  element.classList.add(...classes);
  // It may scroll, and so must be in reach of the keyboard.
  if (tag === 'pre') element.tabIndex = 0;
  add(element, children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  add(parent, children);
}

function add(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) add(parent, each);
  else if (typeof child === 'string') addText(parent, child);
  else if (child) parent.append(child);
}

function addText(parent: Element, text: string): void {
  let from = 0;
  for (const { 0: character, index } of text.matchAll(HIDDEN)) {
    parent.append(text.slice(from, index), el('span.spelt', spellOut(character)));
    from = index + character.length;
  }
  parent.append(text.slice(from));
}

export function set<Target extends Element>(element: Target, properties: Partial<Target>): Target {
  return Object.assign(element, properties);
}

/** A `<details>` whose body is built when it is first opened. */
export function fold(kind: string, summary: Child, body: () => Child): HTMLDetailsElement {
  const details = el(`details.${kind}`, el('summary', summary));
  details.addEventListener('toggle', () => add(details, body()), { once: true });
  return details;
}

/** Long lists come a part at a time, so that no task is slow to open. */
export function inParts<Item>(
  items: Item[],
  size: number,
  render: (item: Item, index: number) => Child,
  from = 0,
): Child {
  const rest = items.length - from - size;
  const more = rest > 0 && el('button.more', `Show more (${rest} left)`);
  if (more) more.onclick = () => more.replaceWith(...el('div', inParts(items, size, render, from + size)).childNodes);
  return [items.slice(from, from + size).map((item, index) => render(item, from + index)), more];
}

export function section(title: Child, ...body: Child[]): HTMLElement {
  return el('section', el('h3', title), body);
}

export function backLink(): HTMLElement {
  const link = set(el('a.back.link', '← All tasks'), { href: '#' });
  // The filters may have changed since it was drawn.
  link.onclick = () => void (link.href = linkTo({ task: '' }));
  return link;
}

/** Marks the words wherever they stand in `root`, unfolds what hides them, and brings the first into view. */
export function highlight(root: Element, words: string[]): void {
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (words.length > 0 && texts.nextNode()) {
    const node = texts.currentNode as Text;
    for (const word of words) {
      const at = node.data.toLowerCase().indexOf(word);
      if (at < 0 || at + word.length > node.length || node.parentElement?.closest('.timeline')) continue;
      const range = new Range();
      range.setStart(node, at);
      range.setEnd(node, at + word.length);
      ranges.push(range);
      node.parentElement?.closest('details')?.setAttribute('open', '');
    }
  }
  CSS.highlights?.set('match', new Highlight(...ranges));
  ranges[0]?.startContainer.parentElement?.scrollIntoView({ block: 'nearest' });
}

/** Text to be pasted somewhere else, with a button that copies it. */
export function copyable(text: string): HTMLElement {
  const code = el('code', text);
  const button = el('button.copy', 'Copy');
  button.onclick = async () => {
    getSelection()?.selectAllChildren(code);
    // What is copied is what is seen, so that nothing invisible reaches a shell.
    const copied = await navigator.clipboard?.writeText(code.textContent).then(
      () => true,
      () => false,
    );
    button.textContent = copied ? 'Copied' : 'Selected';
    setTimeout(() => (button.textContent = 'Copy'), 1500);
  };
  return el('div.copyable', code, button);
}
