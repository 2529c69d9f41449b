// The tabs, the filter and the colours.

/** @type {PageData} */
const page = JSON.parse(document.getElementById('data')?.textContent ?? '');
const content = html('main');
const search = html(
    'input',
    {type: 'search', id: 'filter', placeholder: 'Filter: words of a name', 'aria-label': 'Filter'});
const runChoice =
    html('select', {'aria-label': 'Run'}, page.runs.map((run) => html('option', {}, run.label)));

/** @type {Map<string, {title: string, draw: (filter: Filter) => Child[]}>} */
const views = new Map();
{
  const {runs, compare, history, fleet} = page;
  if (fleet) views.set('fleet', {title: 'Nodes', draw: (filter) => fleetView(fleet, filter)});
  if (compare)
    views.set('compare', {title: 'Comparison', draw: (filter) => compareView(compare, filter)});
  if (history)
    views.set('history', {title: 'History', draw: (filter) => historyView(history, filter)});
  views.set('runs', {
    title: 'One run',
    draw: (filter) =>
        [runs.length > 1 ? runChoice : null, ...runView(runs[runChoice.selectedIndex], filter)]
  });
}
const tabs =
    new Map([...views].map(([name, view]) => [name, button(view.title, () => show(name))]));
let shownView = '';

/** @param {string} name */
function show(name) {
  shownView = name;
  for (const [each, tab] of tabs) tab.setAttribute('aria-pressed', String(each === name));
  const words = search.value.toLowerCase().split(' ').filter(Boolean);
  const children =
      views.get(name)?.draw((text) => words.every((word) => text.toLowerCase().includes(word))) ??
      [];
  content.replaceChildren();
  filled(content, {}, children);
}

document.title = page.title || 'kerngauge';
document.documentElement.classList.toggle(
    'dark', matchMedia('(prefers-color-scheme: dark)').matches);
document.body.append(
    html(
        'header', {}, html('h1', {}, document.title),
        html('nav', {}, tabs.size > 1 ? [...tabs.values()] : null), search,
        button('Light or dark', () => document.documentElement.classList.toggle('dark'))),
    content);
runChoice.selectedIndex = page.runs.length - 1;
runChoice.addEventListener('change', () => show(shownView));
search.addEventListener('input', () => show(shownView));
show(views.has(location.hash.slice(1)) ? location.hash.slice(1) : page.opens);
