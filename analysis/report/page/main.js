// The header, and the view that the address asks for.

/** @type {PageData} */
const page = JSON.parse(document.getElementById('data')?.textContent ?? '');
const {runs} = page.runs;
const content = html('main');
const search = html(
    'input',
    {type: 'search', id: 'filter', placeholder: 'Filter: words of a name', 'aria-label': 'Filter'});

/** A file may be named twice, and the address must tell the two apart. */
const runNames = new Map(groupBy(runs, (run) => run.label).flatMap(([label, same]) => {
  return same.map((run, i) => /** @type {const} */ ([run, i > 0 ? `${label} (${i + 1})` : label]));
}));
const runChoice = html(
    'select', {id: 'run', 'aria-label': page.fleet ? 'Node' : 'Run'},
    sortedBy([...runNames.values()], String, 1).map((name) => html('option', {value: name}, name)));

/** The run that the address names, or else the worst node's, or else the newest. */
function chosenRun() {
  const worst = page.fleet?.hosts[0]?.name;
  const newest = sortedBy([...runs].reverse(), (run) => Date.parse(run.date) || 0, -1)[0];
  return runs.find((run) => runNames.get(run) === remembered('run')) ??
      runs.find((run) => run.node === worst) ?? newest;
}

/** @param {string} node */
function buttonToRunOf(node) {
  const run = runs.find((each) => each.node === node);
  if (!run) return null;
  return button(`Show the run of ${node}`, () => {
    goTo('runs');
    remember('run', runNames.get(run) ?? '');
    show();
    runChoice.focus();
  });
}

/** @type {Map<string, {title: string, draw: (filter: Filter) => Child[]}>} */
const views = new Map();
{
  const {compare, history, fleet} = page;
  if (fleet)
    views.set('fleet', {title: 'Nodes', draw: (filter) => fleetView(fleet, filter, buttonToRunOf)});
  if (compare)
    views.set('compare', {title: 'Comparison', draw: (filter) => compareView(compare, filter)});
  if (history)
    views.set('history', {title: 'History', draw: (filter) => historyView(history, filter)});
  views.set(
      'runs',
      {title: 'One run', draw: (filter) => runView(chosenRun(), page.runs.descriptions, filter)});
}
const tabs = new Map([...views].map(([name, view]) => [name, button(view.title, () => {
                                                         goTo(name);
                                                         show();
                                                       })]));
const themeSwitch =
    button('Light or dark', () => document.documentElement.classList.toggle('dark'));
// No view redraws the header, so its controls keep the focus.
const header = html(
    'header', {}, html('h1', {}, page.title || 'kerngauge'),
    html('nav', {}, tabs.size > 1 ? [...tabs.values()] : null), runChoice, search, themeSwitch);

/** @param {string} view */
function goTo(view) {
  if (view === address.view) return;
  address.view = view;
  writeAddress('pushState');
  scrollTo(0, 0);
}

function show() {
  for (const [name, tab] of tabs) tab.setAttribute('aria-pressed', String(name === address.view));
  runChoice.hidden = address.view !== 'runs' || runs.length < 2;
  runChoice.value = runNames.get(chosenRun()) ?? '';
  const children = views.get(address.view)?.draw(filterOf(remembered('filter'))) ?? [];
  content.replaceChildren();
  filled(content, {}, children);
}

function followAddress() {
  address = readAddress();
  if (!views.has(address.view)) address.view = page.opens;
  search.value = remembered('filter');
  show();
}

/** Browsers take an element under a sticky header to be in view. */
function keepFocusBelowHeader() {
  const focused = content.querySelector(':focus-visible');
  if (!focused) return;
  const edge = Math.max(0, header.getBoundingClientRect().bottom) + 8;
  scrollBy(0, Math.min(0, focused.getBoundingClientRect().top - edge));
}

document.title = page.title || 'kerngauge';
document.documentElement.classList.toggle(
    'dark', matchMedia('(prefers-color-scheme: dark)').matches);
document.body.append(header, content);
assignColours(page.runs.descriptions);

new MutationObserver(stackWideTables).observe(content, {childList: true, subtree: true});
let fittedWidth = innerWidth;
addEventListener('resize', () => {
  // A phone also sends this as its address bar slides away.
  if (innerWidth !== fittedWidth) refitTables();
  fittedWidth = innerWidth;
});
addEventListener('hashchange', followAddress);
content.addEventListener('focusin', keepFocusBelowHeader);
content.addEventListener('keyup', ({key}) => {
  if (['Tab', 'Enter', ' '].includes(key)) keepFocusBelowHeader();
});
runChoice.addEventListener('change', () => {
  remember('run', runChoice.value);
  show();
});
search.addEventListener('input', () => {
  remember('filter', search.value);
  show();
});
followAddress();
