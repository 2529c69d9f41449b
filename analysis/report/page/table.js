// A table that sorts by any column, and whose rows may open.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => Child|Child[]} cell
 * @property {(row: T) => string|number|undefined} [key] To sort by.
 * @property {boolean} [number]
 */

/**
 * Each table's order, by its titles, so that filtering keeps it.
 * @type {Map<string, {title: string, sign: number}>}
 */
const tableOrders = new Map();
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
 * @template T
 * @param {Column<T>[]} columns
 * @param {T} row
 * @param {(row: T) => Child|Child[]} [detail]
 */
function tableRow(columns, row, detail) {
  const line = html(
      'tr', {},
      columns.map(
          (column) => html('td', column.number ? {class: 'number'} : {}, column.cell(row))));
  if (!detail) return line;
  filled(line, {class: 'opens', tabindex: 0}, []);
  line.addEventListener('click', () => {
    if (line.nextElementSibling?.className === 'detail') return line.nextElementSibling.remove();
    line.after(html('tr', {class: 'detail'}, html('td', {colspan: columns.length}, detail(row))));
  });
  line.addEventListener('keydown', (event) => event.key === 'Enter' && line.click());
  return line;
}

/**
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {{detail?: (row: T) => Child|Child[], step?: number}} options
 */
function table(rows, columns, {detail, step = 200} = {}) {
  const holder = html('section', {class: 'scrolls'});
  const identity = columns.map((column) => column.title).join();
  const draw = () => {
    const order = tableOrders.get(identity);
    const heads = columns.map(({title, key, number}) => {
      const sign = order?.title === title ? order.sign : 0;
      const sort = () => {
        tableOrders.set(identity, {title, sign: -sign || (number ? -1 : 1)});
        draw();
      };
      return html(
          'th', {
            class: number ? 'number' : '',
            'aria-sort': ['descending', 'none', 'ascending'][sign + 1]
          },
          key ? button(title, sort) : title);
    });
    const key = columns.find((column) => column.title === order?.title)?.key;
    const body = html('tbody');
    const more = drawInSteps(
        body, order && key ? sortedBy(rows, key, order.sign) : rows, step,
        (row) => tableRow(columns, row, detail));
    holder.replaceChildren(
        html('table', {class: 'wide'}, html('thead', {}, html('tr', {}, heads)), body), more);
  };
  draw();
  return rows.length > 0 ? holder : note('Nothing matches the filter.');
}

/**
 * @template {{name: string}} T
 * @param {string} title
 * @returns {Column<T>}
 */
function nameColumn(title) {
  return {title, cell: (row) => row.name, key: (row) => row.name};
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
    cell: (row) => key(row) === undefined ? '' : format(Number(key(row)))
  };
}

/**
 * The first row holds the titles.
 * @param {string[][]} rows
 */
function plainTable(rows) {
  return html(
      'table', {},
      rows.map(
          (row, i) => html('tr', {}, row.map((text) => html(i === 0 ? 'th' : 'td', {}, text)))));
}
