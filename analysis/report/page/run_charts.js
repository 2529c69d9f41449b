// The bars, the roofline and the soak of one run.

/**
 * Gives each case's work in one operation. A variant may size that to its device and threads, as
 * those of `peak` do, so times alone cannot be compared. Another program's rates may be on another
 * clock, so its cases count as equal.
 * @param {TimedCase[]} group
 * @returns {(each: TimedCase) => number}
 */
function workIn(group) {
  const rate = group.every((each) => each.device) ? rateIn(group) : undefined;
  return (each) => rate ? rate.of(each) * each.seconds : 1;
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
    return {
      name: variantOf(each),
      value,
      text: `${measure}, ${asFactor(value)}`,
      colour: colourOf(each)
    };
  }));
}

/** @param {TimedCase[]} group */
function phaseChart(group) {
  const colour = colourOf(group[0]);
  return bars(group.map(
      ({phase, seconds}) => ({name: phase, value: seconds, text: asTime(seconds), colour})));
}

/**
 * @param {string} tag
 * @param {[number, number][]} ends
 * @returns {Series}
 */
function roofLine(tag, ...ends) {
  const points = ends.map(([x, y]) => ({x, y, title: ''}));
  return {name: '', tag, colour: 'var(--faint)', line: 'ceiling', points};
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
  const dots = groupBy(group, (each) => each.workload).flatMap(([workload, ofWorkload], marker) => {
    return groupBy(ofWorkload, (each) => each.variant).map(([variant, cases]) => {
      const points = cases.map(({name, operations_per_second: y = 0, bytes_per_second = 0}) => {
        return {x: y / bytes_per_second, y, title: `${name}: ${metric(y, 'op/s')}`};
      });
      return {name: `${workload} ${variant}`, colour: colourOf(cases[0]), marker, points};
    });
  });
  const slopes = roofs.filter((roof) => /^(copy|triad|l\d)$/.test(roof.what));
  const bandwidth = Math.max(0, ...slopes.map((roof) => roof.rate));
  const peaks = roofs.filter((roof) => /^[fi]\d+$/.test(roof.what));
  const ridges = slopes.flatMap((slope) => peaks.map((roof) => roof.rate / slope.rate));
  const places = dots.flatMap((each) => each.points.map((point) => point.x));
  const [left, right] = extent([...places, ...ridges].flatMap((x) => [x / 2, x * 2]));
  const lines = [
    ...sortedBy(peaks, (roof) => roof.rate, 1).map(({what, rate}) => {
      return roofLine(what, [bandwidth ? rate / bandwidth : left, rate], [right, rate]);
    }),
    ...sortedBy(slopes, (roof) => roof.rate, 1).map(({what, rate}) => {
      const end = peaks.length > 0 ? Math.max(...peaks.map((roof) => roof.rate)) / rate : right;
      return roofLine(what, [left, left * rate], [end, end * rate]);
    })
  ];
  const rates = [
    ...peaks.map(({what, rate}) => `${what} ${metric(rate, 'op/s')}`),
    ...slopes.map(({what, rate}) => `${what} ${metric(rate, 'B/s')}`)
  ];
  const chart = plot(
      [...lines, ...dots], {title: 'operations for each byte', log: true, label: asAmount},
      {title: 'operations a second', log: true, label: (y) => metric(y, '')});
  return html('div', {}, chart, rates.length > 0 ? note(`Roofs: ${rates.join(', ')}.`) : null);
}

/** @param {TimedCase[]} group */
function energyChart(group) {
  const work = workIn(group);
  const joules = (/** @type {TimedCase} */ each) =>
      Number(each.joules) * work(group[0]) / work(each);
  return bars(sortedBy(group, joules, 1).map((each) => {
    const text = `${metric(joules(each), 'J')} at ${metric(each.watts, 'W')}`;
    return {name: variantOf(each), value: joules(each), text, colour: colourOf(each)};
  }));
}

/** @param {{speeds: number[], colour: string}} load */
function soakChart({speeds, colour}) {
  const points = speeds.map((y, i) => ({x: i + 1, y, title: asShare(y)}));
  return plot(
      [{name: '', colour, line: 'solid', marker: 0, points}],
      {title: 'slice of the time', label: String, ticks: points.map((point) => point.x)},
      {label: asShare, covers: [0]});
}
