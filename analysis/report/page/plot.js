// A chart of lines or dots over two axes.

/** @typedef {{x: number, y: number, title: string}} Point */
/**
 * @typedef {object} Series
 * @property {string} name For the legend.
 * @property {string} colour
 * @property {Point[]} points
 * @property {'solid'|'ceiling'|'ideal'} [line]
 * @property {number} [marker] The index of its points' shape. With none, they are not drawn.
 * @property {string} [tag] Written on the line itself.
 */
/**
 * @typedef {object} Axis
 * @property {(value: number) => string} label
 * @property {string} [title]
 * @property {boolean} [log]
 * @property {number[]} [covers] Values that it must reach, beside those of the points.
 * @property {number[]} [ticks] In place of round values.
 */
/** @typedef {{x: number, tone: string, title: string}} Mark */

// A circle, a square, a triangle, a diamond, a triangle on its tip, and a cross.
const markerPaths = [
  'M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0', 'M-3-3h6v6h-6z', 'M0-4l4 7h-8z', 'M0-4l4 4-4 4-4-4z',
  'M0 4l4-7h-8z', 'M-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z'
];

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
  if (log && high / low > 6) {
    const decades = Math.log10(high / low);
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high;
         power += Math.ceil(decades / 5)) {
      for (const digit of decades < 2.4 ? [1, 2, 5] : [1]) ticks.push(digit * 10 ** power);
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

/**
 * @param {number} shape
 * @param {string} transform
 * @param {Child} title
 */
function markerAt(shape, transform, title = null) {
  return svg(
      'path', {class: 'point', d: markerPaths[shape % markerPaths.length], transform}, title);
}

/** @param {Omit<Series, 'points'>[]} entries */
function legend(entries) {
  return html('div', {class: 'legend'}, entries.map(({name, colour, line, marker}) => {
    const sample =
        svg('svg', {width: line ? 22 : 10, height: 10, style: `color: ${colour}`},
            line ? stroke(0, 5, 22, 5, `line ${line}`) : null,
            marker === undefined ? null : markerAt(marker, `translate(${line ? 11 : 5} 5)`));
    return html('span', {}, sample, ` ${name}`);
  }));
}

/**
 * @param {Series} series With its points in pixels.
 * @param {number} index Tags are staggered by it, since their lines may lie close together.
 */
function drawSeries({colour, points, line, marker, tag}, index) {
  const size = points.length > 50 ? 0.6 : 1;
  const path = points.map(({x, y}) => `${x},${y}`).join(' ');
  const along = (/** @type {'x'|'y'} */ axis) =>
      points[0][axis] + (points[1][axis] - points[0][axis]) * (0.3 + 0.2 * (index % 4));
  return svg(
      'g', {style: `color: ${colour}`},
      line ? svg('polyline', {class: `line ${line}`, points: path}) : null,
      marker === undefined ?
          null :
          points.map(
              ({x, y, title}) =>
                  markerAt(marker, `translate(${x} ${y}) scale(${size})`, svg('title', {}, title))),
      tag ? svg('text', {class: 'tag', x: along('x'), y: along('y') + 3}, tag) : null);
}

/**
 * @param {Series[]} series
 * @param {Axis} across
 * @param {Axis} up
 * @param {{width?: number, marks?: Mark[]}} options
 */
function plot(series, across, up, {width = 380, marks = []} = {}) {
  const [left, right, top, bottom] = [58, width - 22, up.title ? 26 : 10, 196];
  const points = series.flatMap((each) => each.points);
  const x = scale(points.map((point) => point.x), !!across.log, left, right);
  const y = scale([...points.map((point) => point.y), ...up.covers ?? []], !!up.log, bottom, top);
  let free = -Infinity;  // Where the last label ends. One that would overlap it is left out.
  const labels = (across.ticks ?? x.ticks).flatMap((tick) => {
    const text = across.label(tick), half = 4 * text.length;
    if (x.at(tick) - half < free) return [];
    free = x.at(tick) + half;
    return svg('text', {x: x.at(tick), y: bottom + 17, 'text-anchor': 'middle'}, text);
  });
  const description = [up.title, across.title].filter(Boolean).join(' over ') || 'Chart';
  const picture = svg(
      'svg', {class: 'plot', viewBox: `0 0 ${width} 232`, role: 'img', 'aria-label': description},
      svg('text', {x: 0, y: 11}, up.title ?? ''),
      y.ticks.flatMap(
          (tick) =>
              [stroke(left, y.at(tick), right, y.at(tick), 'grid'),
               svg('text', {x: left - 8, y: y.at(tick) + 4, 'text-anchor': 'end'},
                   up.label(tick) || '0')]),
      labels,
      svg('text', {x: (left + right) / 2, y: bottom + 32, 'text-anchor': 'middle'},
          across.title ?? ''),
      marks.map(
          (mark) => stroke(
              x.at(mark.x), top, x.at(mark.x), bottom, `mark ${mark.tone}`,
              svg('title', {}, mark.title))),
      series.map((each, index) => {
        const placed = each.points.map((point) => ({...point, x: x.at(point.x), y: y.at(point.y)}));
        return drawSeries({...each, points: placed}, index);
      }));
  return html('div', {}, picture, legend(series.filter((each) => each.name)));
}
