// The drawings that the views share.

/** @typedef {{x: number, y: number, title: string}} Point */
/** @typedef {{name: string, points: Point[], shape?: 'dots'|'line'}} Series */
/** @typedef {{title?: string, log?: boolean, label: (value: number) => string}} Axis */
/** @typedef {{x: number, tone: string, title: string}} Mark */

/** @param {number} index */
function coloured(index) {
  return `color: var(--c${index % 8})`;
}

/**
 * Maps the values onto `from` to `to`, and picks round ones for ticks.
 * @param {number[]} values
 * @param {boolean} log
 * @param {number} from
 * @param {number} to
 */
function scale(values, log, from, to) {
  let [low, high] = extent(values);
  if (low === high) [low, high] = [low * 0.9, high * 1.1 || 1];
  const warp = log ? Math.log10 : Number;
  const ticks = [];
  if (log && high / low > 4) {
    const decades = Math.log10(high / low);
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high;
         power += Math.ceil(decades / 5)) {
      for (const digit of decades < 2 ? [1, 2, 5] : [1]) ticks.push(digit * 10 ** power);
    }
  } else {
    const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
    const step = unit * ([1, 2, 5].find((digit) => (high - low) / (unit * digit) <= 5) ?? 10);
    for (let i = 0; i <= 6; ++i) ticks.push((Math.ceil(low / step) + i) * step);
  }
  return {
    ticks: ticks.filter((tick) => tick >= low && tick <= high),
    at: (/** @type {number} */ value) =>
        Math.round(
            10 * (from + (to - from) * (warp(value) - warp(low)) / (warp(high) - warp(low)))) /
        10,
  };
}

/**
 * @param {number} x1
 * @param {number} y1
 * @param {number} x2
 * @param {number} y2
 * @param {string} kind
 * @param {Child[]} children
 */
function stroke(x1, y1, x2, y2, kind, ...children) {
  return svg('line', {x1, y1, x2, y2, class: kind}, children);
}

/** @param {string[]} names */
function legend(names) {
  return html(
      'div', {class: 'legend'},
      names.map((name, i) => html('span', {}, html('span', {style: coloured(i)}, '● '), name)));
}

/**
 * @param {Series[]} series
 * @param {Axis} across
 * @param {Axis} up
 * @param {{width?: number, marks?: Mark[]}} options
 */
function plot(series, across, up, {width = 400, marks = []} = {}) {
  const [left, right, top, bottom] = [62, width - 14, 8, 178];
  const points = series.flatMap((each) => each.points);
  const x = scale(points.map((point) => point.x), !!across.log, left, right);
  const y =
      scale([...points.map((point) => point.y), ...(up.log ? [] : [0])], !!up.log, bottom, top);
  const places = [...new Set(points.map((point) => point.x))];
  const drawn = series.map(
      ({points, shape}, i) =>
          svg('g', {style: coloured(i)}, shape === 'dots' ? null : svg('polyline', {
                class: 'line',
                points: points.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join(' ')
              }),
              shape === 'line' ?
                  null :
                  points.map(
                      (point) => svg(
                          'circle',
                          {cx: x.at(point.x), cy: y.at(point.y), r: points.length > 50 ? 1.8 : 3},
                          svg('title', {}, point.title)))));
  const picture =
      svg('svg', {class: 'plot', viewBox: `0 0 ${width} 212`, role: 'img'},
          y.ticks.map(
              (tick) =>
                  svg('g', {}, stroke(left, y.at(tick), right, y.at(tick), 'grid'),
                      svg('text', {x: left - 8, y: y.at(tick) + 4, 'text-anchor': 'end'},
                          up.label(tick) || '0'))),
          (places.length <= 5 && !series.some((each) => each.shape) ? places : x.ticks)
              .map(
                  (tick) =>
                      svg('text', {x: x.at(tick), y: bottom + 16, 'text-anchor': 'middle'},
                          across.label(tick))),
          svg('text', {x: (left + right) / 2, y: bottom + 31, 'text-anchor': 'middle'},
              across.title ?? ''),
          marks.map(
              (mark) => stroke(
                  x.at(mark.x), top, x.at(mark.x), bottom, `mark ${mark.tone}`,
                  svg('title', {}, mark.title))),
          drawn);
  return html(
      'div', {}, picture,
      series.some((each) => each.name) ? legend(series.map((each) => each.name)) : null);
}

/** @param {{name: string, value: number, text: string}[]} rows */
function bars(rows) {
  const largest = extent(rows.map((row) => row.value))[1];
  return html(
      'div', {class: 'bars'},
      rows.flatMap(
          (row) =>
              [html('span', {}, row.name),
               html('div', {class: 'bar', style: `width: ${100 * row.value / largest}%`}),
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
      'svg', {width, height: height * sets.length},
      svg('title', {}, extent(sets.flat()).map(asTime).join(' to ')),
      sets.map((samples, row) => svg('path', {
                 class: 'line',
                 style: `${coloured(row)}; stroke-width: 4; stroke-linecap: round; opacity: .7`,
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
  const x = scale([0, times.length - 1], false, 0, 320);
  const y = scale(times.filter(Boolean), true, 26, 2);
  const points = times.map((time, run) => time ? `${x.at(run)},${y.at(time)}` : '').join(' ');
  return svg(
      'svg', {width: 320, height: 28, style: coloured(0)},
      svg('polyline', {class: 'line', style: 'stroke-width: 1', points}),
      changes.map(
          ({run, ratio}) =>
              stroke(x.at(run), 0, x.at(run), 28, `mark ${ratio > 1 ? 'slower' : 'faster'}`)));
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
