// The small drawings that the views share.

/** @param {{name: string, value: number, text: string, colour: string}[]} rows */
function bars(rows) {
  const largest = extent(rows.map((row) => row.value))[1];
  return html(
      'div', {class: 'bars'},
      rows.flatMap(
          (row) =>
              [html('span', {}, row.name), html('div', {
                 class: 'bar',
                 style: `color: ${row.colour}; width: ${100 * row.value / largest}%`
               }),
               html('span', {class: 'number'}, row.text)]));
}

/**
 * A row of dots for each set of samples, on one scale.
 * @param {number[][]} sets
 * @param {number} width
 */
function strips(sets, width) {
  const height = sets.length > 1 ? 9 : 14;
  // At least a tenth wide, so that a small spread looks small.
  const middle = median(sets.flat());
  const x = scale([...sets.flat(), middle / 1.05, middle * 1.05], true, 3, width - 3);
  return svg(
      'svg', {width, height: height * sets.length, viewBox: `0 0 ${width} ${height * sets.length}`},
      svg('title', {}, extent(sets.flat()).map(asTime).join(' to ')),
      sets.map(
          (samples, row) => svg('path', {
            class: 'line',
            style: `color: ${colourAt(row)}; stroke-width: 4; stroke-linecap: round; opacity: .7`,
            d: samples.map((sample) => `M${x.at(sample)} ${height * (row + 0.5)}h0`).join('')
          })));
}

/**
 * A ratio and its interval, on a scale that ends at `reach` and 1 / `reach`.
 * @param {CaseVerdict} verdict
 * @param {number} reach
 */
function whisker({ratio = 1, interval = [1, 1]}, reach) {
  const x = scale([1 / reach, reach], true, 3, 97);
  const at = (/** @type {number} */ value) => x.at(Math.max(1 / reach, Math.min(reach, value)));
  return svg(
      'svg', {width: 100, height: 14}, stroke(50, 0, 50, 14, 'grid'),
      stroke(at(interval[0]), 7, at(interval[1] ?? reach), 7, 'mark'),
      svg('circle', {cx: at(ratio), cy: 7, r: 3}));
}

/** @param {CaseHistory} history */
function sparkline({times, changes}) {
  const [width, height] = [220, 28];
  const timed = times.filter(Boolean);
  const x = scale([0, times.length - 1], false, 2, width - 2);
  const y = scale([...timed, ...calmRange(timed)], true, height - 2, 2);
  const points = times.flatMap((time, run) => time ? `${x.at(run)},${y.at(time)}` : []).join(' ');
  return svg(
      'svg', {class: 'sparkline', width, height, style: `color: ${colourAt(0)}`},
      svg('title', {}, extent(timed).map(asTime).join(' to ')),
      changes.map(
          ({run, ratio}) =>
              stroke(x.at(run), 0, x.at(run), height, `mark ${ratio > 1 ? 'slower' : 'faster'}`)),
      svg('polyline', {class: 'line', style: 'stroke-width: 1.2', points}));
}

/** The width for a drawing in an open row. */
function detailWidth() {
  return Math.max(280, Math.min(1200, document.body.clientWidth - 80));
}

/**
 * A figure for each named group, or nothing if there is none.
 * @template T
 * @param {string} title
 * @param {string} caption
 * @param {[string, T][]} groups
 * @param {(group: T) => Node} draw
 */
function gallery(title, caption, groups, draw) {
  if (groups.length === 0) return null;
  const grid = html('div', {class: 'charts'});
  const more = drawInSteps(grid, groups, 6, ([name, group]) => {
    return html('figure', {}, html('figcaption', {}, name), draw(group));
  });
  return section(title, note(caption), grid, more);
}
