// The figures of one run.

/**
 * The parts of a case's name, but for those left out.
 * @param {Case} each
 * @param {string[]} without
 */
function nameWithout(each, without) {
  const repeatsWorkload = each.variant.startsWith(each.workload) && !without.includes('variant');
  const parts = [
    ['workload', repeatsWorkload ? '' : each.workload],
    ['variant', each.variant],
    ['device', each.device],
    ...Object.entries(each.axes).map(([axis, value]) => [`axis ${axis}`, `${axis}:${value}`]),
    ['threads', each.threads > 1 ? `threads:${each.threads}` : ''],
    ['phase', each.phase === 'steady' ? '' : each.phase],
  ];
  return parts.flatMap(([part, text]) => text && !without.includes(part) ? text : []).join(' ');
}

/**
 * The groups of cases that differ only in those parts, where `varies` has several values.
 * @param {TimedCase[]} cases
 * @param {string[]} parts
 * @param {(each: TimedCase) => unknown} varies
 */
function groupsOver(cases, parts, varies) {
  const groups = groupBy(cases, (each) => nameWithout(each, parts));
  return groups.filter(([, group]) => new Set(group.map(varies)).size > 1);
}

/**
 * The same for one part, with all the variants of a problem in one group.
 * @param {TimedCase[]} cases
 * @param {string} part
 * @param {(each: TimedCase) => unknown} varies
 */
function sweepsOver(cases, part, varies) {
  const swept = groupsOver(cases, [part], varies).flatMap(([, group]) => group);
  return groupsOver(swept, ['variant', 'device', part], varies);
}

/** @param {TimedCase} each */
function variantOf(each) {
  return `${each.variant} ${each.device}`.trim();
}

/**
 * A line for each variant.
 * @param {TimedCase[]} group
 * @param {(each: TimedCase, index: number, line: TimedCase[]) => Point} pointOf
 */
function linesOf(group, pointOf) {
  return groupBy(group, variantOf).map(([name, line]) => {
    return {name, points: line.map(pointOf).sort((a, b) => a.x - b.x)};
  });
}

/**
 * Gives each case's work in one operation. A variant may size that to its device and threads, as
 * those of `peak` do, so times alone cannot be compared. Another program's rates may be on another
 * clock, so its cases count as equal.
 * @param {TimedCase[]} group
 * @returns {(each: TimedCase) => number}
 */
function workIn(group) {
  /** @type {(keyof TimedCase)[]} */
  const rates = ['items_per_second', 'bytes_per_second', 'operations_per_second'];
  const rate = rates.find((field) => group.every((each) => each.device && each[field]));
  return (each) => rate ? Number(each[rate]) * each.seconds : 1;
}

/** @param {TimedCase[]} group */
function variantChart(group) {
  const work = workIn(group);
  const speed = (/** @type {TimedCase} */ each) => work(each) / each.seconds;
  const slowest = extent(group.map(speed))[0];
  const [least, most] = extent(group.map(work));
  return bars(sortedBy(group, speed, -1).map((each) => {
    const value = speed(each) / slowest;
    const measure = most > 1.001 * least ? metric(speed(each), '/s') : asTime(each.seconds);
    return {name: variantOf(each), value, text: `${measure}, ${asFactor(value)}`};
  }));
}

/** @param {TimedCase[]} group */
function threadChart(group) {
  const work = workIn(group);
  // Another program's time is for one thread's operation, while all of them work.
  const speed = (/** @type {TimedCase} */ each) =>
      work(each) / each.seconds * (each.device ? 1 : each.threads);
  const lines = linesOf(group, (each, _, line) => {
    const y = speed(each) / speed(sortedBy(line, (other) => other.threads, 1)[0]);
    return {x: each.threads, y, title: `${each.name}: ${asFactor(y)}`};
  });
  return plot(lines, {title: 'threads', label: String}, {label: asFactor});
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

/** @typedef {{axis: string, group: TimedCase[]}} Sweep */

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
function sweepChart({axis, group}) {
  const lines = linesOf(group, (each) => {
    return {x: sizeOf(each, axis), y: each.seconds, title: `${each.name}: ${asTime(each.seconds)}`};
  });
  return plot(lines, {title: axis, log: true, label: asAmount}, {log: true, label: asTime});
}

/** @param {TimedCase[]} group */
function phaseChart(group) {
  return bars(
      group.map(({phase, seconds}) => ({name: phase, value: seconds, text: asTime(seconds)})));
}

/**
 * @param {string} name
 * @param {[number, number][]} ends
 * @returns {Series}
 */
function roofLine(name, ...ends) {
  return {name, shape: 'line', points: ends.map(([x, y]) => ({x, y, title: ''}))};
}

/**
 * @param {TimedCase[]} group Of one device and thread count.
 * @param {RunData['roofs']} all
 */
function rooflineChart(group, all) {
  const own = all.filter((roof) => roof.device === group[0].device);
  const alike = own.filter((roof) => roof.threads === group[0].threads);
  const roofs = alike.length > 0 ? alike : own.filter((roof) => roof.threads === 1);
  /** @type {Series[]} */
  const series = groupBy(group, (each) => each.workload).map(([name, cases]) => {
    const points = cases.map(({name, operations_per_second: y = 0, bytes_per_second = 0}) => {
      return {x: y / bytes_per_second, y, title: `${name}: ${metric(y, 'op/s')}`};
    });
    return {name, shape: 'dots', points};
  });
  const slopes = roofs.filter((roof) => /^(copy|triad|l\d)$/.test(roof.what));
  const bandwidth = Math.max(0, ...slopes.map((roof) => roof.rate));
  const peaks = roofs.filter((roof) => /^[fi]\d+$/.test(roof.what));
  const ridges = slopes.flatMap((slope) => peaks.map((roof) => roof.rate / slope.rate));
  const places = series.flatMap((each) => each.points.map((point) => point.x));
  const [left, right] = extent([...places, ...ridges].flatMap((x) => [x / 2, x * 2]));
  for (const {what, rate} of peaks) {
    const start = bandwidth ? rate / bandwidth : left;
    series.push(roofLine(`${what}, ${metric(rate, 'op/s')}`, [start, rate], [right, rate]));
  }
  for (const {what, rate} of slopes) {
    const end = peaks.length > 0 ? Math.max(...peaks.map((roof) => roof.rate)) / rate : right;
    series.push(
        roofLine(`${what}, ${metric(rate, 'B/s')}`, [left, left * rate], [end, end * rate]));
  }
  const across = {title: 'operations for each byte', log: true, label: asAmount};
  return plot(series, across, {log: true, label: (y) => metric(y, '/s')});
}

/** @param {TimedCase[]} group */
function energyChart(group) {
  const work = workIn(group);
  const joules = (/** @type {TimedCase} */ each) =>
      Number(each.joules) * work(group[0]) / work(each);
  return bars(sortedBy(group, joules, 1).map((each) => {
    const text = `${metric(joules(each), 'J')} at ${metric(each.watts, 'W')}`;
    return {name: variantOf(each), value: joules(each), text};
  }));
}

/** @param {number[]} speeds */
function soakChart(speeds) {
  const points = speeds.map((y, i) => ({x: i + 1, y, title: asShare(y)}));
  return plot([{name: '', points}], {title: 'slice of the time', label: String}, {label: asShare});
}
