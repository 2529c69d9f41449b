// Rates over a size or over the threads, with what bounds them.

/** @typedef {{title: string, unit: string, of: (each: TimedCase) => number}} Measure */
/** @typedef {{axis: string, group: TimedCase[]}} Sweep */

/**
 * The first rate that all the cases count, if any.
 * @param {TimedCase[]} group
 * @returns {Measure|undefined}
 */
function rateIn(group) {
  /** @type {Measure[]} */
  const rates = [
    {title: 'items a second', unit: 'items/s', of: (each) => each.items_per_second ?? 0},
    {title: 'bytes a second', unit: 'B/s', of: (each) => each.bytes_per_second ?? 0},
    {title: 'operations a second', unit: 'op/s', of: (each) => each.operations_per_second ?? 0},
  ];
  return rates.find((rate) => group.every(rate.of));
}

/**
 * A line for each variant on each device. The colour tells the variant, and the shape the device.
 * @param {TimedCase[]} group
 * @param {(each: TimedCase) => number} placeOf
 * @param {Measure} measure
 * @param {(each: TimedCase, first: TimedCase) => string} remarkOn
 * @returns {Series[]}
 */
function variantLines(group, placeOf, measure, remarkOn = () => '') {
  const devices = devicesIn(group);
  return groupBy(group, variantOf).map(([name, cases]) => {
    const line = sortedBy(cases, placeOf, 1);
    const points = line.map((each) => {
      const y = measure.of(each);
      const share = each.ceiling_share ? `, ${asShare(each.ceiling_share)} of the ceiling` : '';
      const title = `${each.name}: ${metric(y, measure.unit)}${share}${remarkOn(each, line[0])}`;
      return {x: placeOf(each), y, title};
    });
    const marker = devices.indexOf(line[0].device);
    return {name, colour: colourOf(line[0]), line: 'solid', marker, points};
  });
}

/**
 * For each device, the rate at 100% of the ceiling. It varies, since a small problem fits a cache.
 * Where variants have different ceilings, the highest counts.
 * @param {TimedCase[]} group
 * @param {(each: TimedCase) => number} placeOf
 * @param {Measure} rate
 * @returns {Series[]}
 */
function ceilingLines(group, placeOf, rate) {
  const devices = devicesIn(group);
  const bounded = sortedBy(group.filter((each) => each.ceiling_share), placeOf, 1);
  return groupBy(bounded, (each) => each.device).map(([device, cases]) => {
    const name = devices.length > 1 ? `ceiling of ${device}` : 'ceiling';
    const points = groupBy(cases, (each) => String(placeOf(each))).map(([, same]) => {
      const y = extent(same.map((each) => rate.of(each) / Number(each.ceiling_share)))[1];
      return {x: placeOf(same[0]), y, title: `${name}: ${metric(y, rate.unit)}`};
    });
    return {name, colour: 'var(--ink)', line: 'ceiling', marker: devices.indexOf(device), points};
  });
}

/**
 * @param {Series[]} series
 * @param {string} title Of the axis across.
 * @param {Measure} measure
 */
function sweepPlot(series, title, measure) {
  const points = series.flatMap((each) => each.points);
  const ticks = [...new Set(points.map((point) => point.x))].sort((a, b) => a - b);
  const label = measure.unit === 's' ? asTime : (/** @type {number} */ y) => metric(y, '');
  const covers = calmRange(points.map((point) => point.y));
  return plot(
      series, {title, log: true, label: asAmount, ticks},
      {title: measure.title, log: true, label, covers});
}

/** @param {TimedCase[]} group */
function threadChart(group) {
  const threadsOf = (/** @type {TimedCase} */ each) => each.threads;
  // Another program's time is for one thread's iteration, while all of them work. Its own rates
  // may be over the processor's time, which hides all waiting.
  /** @type {Measure} */
  const iterations = {
    title: 'iterations a second',
    unit: 'iterations/s',
    of: (each) => (each.device ? 1 : each.threads) / each.seconds
  };
  const rate = (group[0].device ? rateIn(group) : undefined) ?? iterations;
  const lines = variantLines(group, threadsOf, rate, (each, first) => {
    return each === first ? '' : `, speed-up ${asFactor(rate.of(each) / rate.of(first))}`;
  });
  const best = sortedBy(lines, ({points: [first]}) => first.y / first.x, -1)[0];
  const [start] = best.points;
  const ends = [start.x, extent(group.map(threadsOf))[1]];
  /** @type {Series} */
  const ideal = {
    name: lines.length > 1 ? `ideal for ${best.name}` : 'ideal',
    colour: best.colour,
    line: 'ideal',
    points: ends.map((x) => ({x, y: start.y * x / start.x, title: ''}))
  };
  return sweepPlot([...lines, ideal, ...ceilingLines(group, threadsOf, rate)], 'threads', rate);
}

/**
 * NaN unless the value is a number, or several joined by x.
 * @param {Case} each
 * @param {string} axis
 */
function sizeOf(each, axis) {
  if (!/^\d+(x\d+)*$/.test(each.axes[axis])) return NaN;
  return each.axes[axis].split('x').reduce((product, part) => product * Number(part), 1);
}

/** @param {TimedCase[]} cases */
function sizeSweeps(cases) {
  /** @type {[string, Sweep][]} */
  const sweeps = [];
  for (const axis of new Set(cases.flatMap((each) => Object.keys(each.axes)))) {
    const sized = cases.filter((each) => sizeOf(each, axis) > 0);
    for (const [name, group] of sweepsOver(sized, `axis ${axis}`, (each) => sizeOf(each, axis))) {
      sweeps.push([name, {axis, group}]);
    }
  }
  return sweeps;
}

/** @param {Sweep} sweep */
function sizeChart({axis, group}) {
  const placeOf = (/** @type {TimedCase} */ each) => sizeOf(each, axis);
  const rate = rateIn(group);
  /** @type {Measure} */
  const measure = rate ??
      {title: 'time, since these cases count no work', unit: 's', of: (each) => each.seconds};
  const ceilings = rate ? ceilingLines(group, placeOf, rate) : [];
  return sweepPlot([...variantLines(group, placeOf, measure), ...ceilings], axis, measure);
}
