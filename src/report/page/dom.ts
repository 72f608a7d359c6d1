// The only way in which text enters the page: as text nodes, with whatever is invisible spelt out.
import { HIDDEN, spellOut } from '../text.ts';

export type Child = Node | string | false | undefined | Child[];

/** `el('p.note.quiet', ...)` makes a `<p class="note quiet">`. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  element.classList.add(...classes);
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
