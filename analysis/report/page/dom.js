// Elements are only ever made here, from nodes and text, so no name can become markup.

/** @typedef {Node|string|null} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string|number>} attributes
 * @param {(Child|Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) {
    if (child !== null) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string|number>} attributes
 * @param {(Child|Child[])[]} children
 */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 * @param {(Child|Child[])[]} children
 */
function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function button(text, action) {
  const element = html('button', {type: 'button'}, text);
  element.addEventListener('click', action);
  return element;
}

/** @param {string} text */
function note(text) {
  return html('p', {class: 'faint'}, text);
}

/**
 * Text in the colour of a verdict.
 * @param {string} tone
 * @param {string} text
 */
function toned(tone, text) {
  return html('span', {class: `toned ${tone}`}, text);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function section(title, ...children) {
  return html('section', {}, html('h2', {}, title), children);
}

/**
 * Draws some of the items into `parent`, and gives a button that draws more. That keeps a long page
 * quick.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {number} step
 * @param {(item: T) => HTMLElement} draw
 */
function drawInSteps(parent, items, step, draw) {
  let shown = 0;
  const drawNext = () => {
    const next = items.slice(shown, shown + Math.max(step, shown)).map(draw);
    parent.append(...next);
    shown += next.length;
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown === items.length;
    return next;
  };
  const more = button('', () => {
    // The button moves out of view or goes, so the focus goes to where the reader left off.
    const [first] = drawNext();
    if (!first.hasAttribute('tabindex')) first.tabIndex = -1;
    first.focus();
  });
  more.className = 'more';
  drawNext();
  return more;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return [...groups];
}
