// A table that sorts by any column, whose rows may open, and that never hides a cell sideways.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => Child|Child[]} cell
 * @property {(row: T) => string|number|undefined} [key] To sort by.
 * @property {boolean} [number]
 * @property {boolean} [unlabelled] Whether its cells are clear without the title beside them.
 */

const naturally = new Intl.Collator('en', {numeric: true});

/**
 * Rows that have no value come last either way.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string|number|undefined} key
 * @param {number} sign
 */
function sortedBy(rows, key, sign) {
  const present = rows.filter((row) => key(row) !== undefined).sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    return sign * (typeof a === 'number' ? a - Number(b) : naturally.compare(String(a), String(b)));
  });
  return [...present, ...rows.filter((row) => key(row) === undefined)];
}

/**
 * Text that wraps, by choice after a slash, but never to fewer than `least` letters a line.
 * @param {string} text
 * @param {number} least
 */
function wrapping(text, least = 20) {
  if (!text) return null;
  const parts = text.split(/(?<=\/)/).flatMap((part) => [part, html('wbr')]);
  return html('div', {class: 'wraps', style: `--least: ${Math.min(text.length, least)}ch`}, parts);
}

/**
 * A table whose columns do not fit becomes a stack of cards, one for each row. Which tables fit
 * depends on their text, so a style sheet cannot tell.
 */
function stackWideTables() {
  for (const holder of document.querySelectorAll('.table:not(.stacked)')) {
    if (holder.scrollWidth > holder.clientWidth + 1) holder.classList.add('stacked');
  }
}

function refitTables() {
  for (const holder of document.querySelectorAll('.stacked')) holder.classList.remove('stacked');
  stackWideTables();
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T} row
 * @param {(row: T) => Child|Child[]} [detail]
 */
function tableRow(columns, row, detail) {
  const line = html('tr', {}, columns.map(({title, cell, number, unlabelled}) => {
    return html(
        'td', {class: number ? 'number' : '', 'data-label': unlabelled ? '' : title}, cell(row));
  }));
  if (!detail) return line;
  filled(line, {class: 'opens', tabindex: 0, 'aria-expanded': 'false'}, []);
  const toggle = () => {
    const wasOpen = line.getAttribute('aria-expanded') === 'true';
    line.setAttribute('aria-expanded', String(!wasOpen));
    if (wasOpen) return line.nextElementSibling?.remove();
    line.after(html('tr', {class: 'detail'}, html('td', {colspan: columns.length}, detail(row))));
  };
  line.addEventListener('click', () => {
    // Selecting a name to copy it ends in a click too.
    const selection = getSelection();
    if (!selection?.toString() || !line.contains(selection.anchorNode)) toggle();
  });
  line.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    toggle();
  });
  return line;
}

/**
 * @template T
 * @param {string} name The address holds the table's order under it.
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {{detail?: (row: T) => Child|Child[], step?: number}} options
 */
function table(name, rows, columns, {detail, step = 200} = {}) {
  if (rows.length === 0) return remembered('filter') ? nothingMatches() : note('There are none.');
  const setting = `sort.${name}`;
  const body = html('tbody'), footer = html('div');
  // The titles are made once, so the one that was pressed keeps the focus.
  const heads = columns.map(({title, key, number}) => {
    const sort = () => {
      const [first, second] = number ? [`-${title}`, title] : [title, `-${title}`];
      const now = remembered(setting);
      remember(setting, now === first ? second : now === second ? '' : first);
      drawRows();
    };
    const kind = `${number ? 'number' : ''} ${key ? 'sorts' : ''}`;
    return html('th', {class: kind, scope: 'col'}, key ? button(title, sort) : title);
  });
  const drawRows = () => {
    let ordered = rows;
    columns.forEach(({title, key}, i) => {
      const order = remembered(setting);
      const sign = !key ? 0 : order === title ? 1 : order === `-${title}` ? -1 : 0;
      heads[i].setAttribute('aria-sort', ['descending', 'none', 'ascending'][sign + 1]);
      if (key && sign) ordered = sortedBy(rows, key, sign);
    });
    body.replaceChildren();
    footer.replaceChildren(
        drawInSteps(body, ordered, step, (row) => tableRow(columns, row, detail)));
  };
  drawRows();
  return html(
      'div', {class: 'table', 'data-table': name},
      html('table', {class: 'wide'}, html('thead', {}, html('tr', {}, heads)), body), footer);
}

/**
 * @template {{name: string}} T
 * @param {string} title
 * @returns {Column<T>}
 */
function nameColumn(title) {
  return {title, cell: (row) => wrapping(row.name, 32), key: (row) => row.name, unlabelled: true};
}

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => number|undefined} key
 * @param {(value: number) => string} format
 * @returns {Column<T>}
 */
function numberColumn(title, key, format) {
  return {
    title,
    key,
    number: true,
    cell: (row) => key(row) === undefined ? null : format(Number(key(row)))
  };
}

/**
 * @param {string[]} titles
 * @param {(string|Node)[][]} rows
 */
function plainTable(titles, rows) {
  /** @type {Column<(string|Node)[]>[]} */
  const columns = titles.map((title, i) => {
    const cell = (/** @type {(string|Node)[]} */ {[i]: value}) =>
        typeof value === 'string' ? wrapping(value, 16) : value;
    return {title, cell, unlabelled: i === 0};
  });
  const head = html('tr', {}, titles.map((title) => html('th', {scope: 'col'}, title)));
  const body = html('tbody', {}, rows.map((row) => tableRow(columns, row)));
  return html('div', {class: 'table'}, html('table', {}, html('thead', {}, head), body));
}
