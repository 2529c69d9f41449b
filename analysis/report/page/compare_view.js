// Several environments, each against the first.

/** @param {Comparison} comparison */
function rolloutTables({versions = [], areas, not_covered: gaps = []}) {
  if (!areas) return null;
  const shown = (/** @type {number|undefined} */ ratio) => ratio?.toFixed(3) ?? '';
  return [
    plainTable(
        [['version', 'base', 'new'], ...versions.map((each) => [each.field, each.base, each.new])]),
    plainTable([
      ['area', 'verdict', 'mean ratio', 'worst', 'cases'],
      ...areas.map(
          (each) => [each.area, each.verdict, shown(each.geomean), shown(each.worst), each.cases])
    ]),
    note(`Not covered: ${gaps.join('; ')}.`)
  ];
}

/**
 * @param {string} title
 * @param {Comparison} comparison
 */
function verdictBox(title, comparison) {
  return html(
      'div', {class: `verdict ${comparison.verdict}`}, html('p', {}, title),
      html('strong', {}, comparison.headline), rolloutTables(comparison),
      [...comparison.findings, ...comparison.warnings.map((warning) => `Warning: ${warning}`)].map(
          note));
}

/**
 * @param {string[]} labels The base's comes first.
 * @param {Difference[][]} lists
 */
function differenceTable(labels, lists) {
  const rows = groupBy(lists.flat(), (each) => each.field).map(([field, all]) => {
    const joined = (/** @type {string[]} */ values) => [...new Set(values)].join(', ');
    const now =
        lists.map((list) => joined(list.flatMap((each) => each.field === field ? each.new : [])));
    return [field, joined(all.map((each) => each.base)), ...now];
  });
  return section(
      'What differs',
      rows.length > 0 ? plainTable([['', ...labels], ...rows]) :
                        note('Nothing that both sides record.'));
}

/**
 * A scale for whiskers that fits the ratios.
 * @param {CaseVerdict[]} verdicts
 */
function reachOf(verdicts) {
  return Math.min(
      4, 1.1 * extent([1, ...verdicts.map(({ratio = 1}) => Math.max(ratio, 1 / ratio))])[1]);
}

/** @param {CaseVerdict} each */
function labelOf(each) {
  return (each.metric ?? 'time') === 'time' ? each.name : `${each.name} (${each.metric})`;
}

/** @param {number} value */
function asCount(value) {
  return value.toLocaleString('en', {maximumSignificantDigits: 7});
}

/** @param {Growth} each */
function growthNote(each) {
  const [before, after] = [each.base, each.new].map(each.unit === 'seconds' ? asTime : asCount);
  const unit = each.unit === 'seconds' ? '' : ` ${each.unit}`;
  return note(`${each.name} grew from ${each.base > 0 ? before : 0} to ${after}${unit}`);
}

/**
 * @param {CaseVerdict|undefined} each
 * @param {number} reach
 */
function ratioCell(each, reach) {
  if (!each) return null;
  const range = each.interval?.[1] ?
      `${each.interval[0].toFixed(3)} to ${each.interval[1].toFixed(3)}` :
      'unbounded';
  const remark = [
    each.suspect && 'suspect', each.detail, each.excused && `excused: ${each.excused}`
  ].filter(Boolean).join('; ');
  return [
    html(
        'div', {class: `cell toned ${each.verdict}`},
        each.ratio ?
            [
              whisker(each, reach), html('b', {}, ` ${each.ratio.toFixed(3)} `),
              html('span', {class: 'faint'}, `${range} `)
            ] :
            null,
        each.verdict),
    remark ? note(remark) : null, ...(each.functions ?? []).map(growthNote)
  ];
}

/** @param {CaseVerdict[]} verdicts */
function verdictTable(verdicts) {
  const reach = reachOf(verdicts);
  return table(verdicts, [
    nameColumn('case'),
    {title: 'ratio', cell: (each) => ratioCell(each, reach), key: (each) => each.ratio}
  ]);
}

/**
 * @param {Environment[]} environments
 * @param {Filter} filter
 */
function compareView(environments, filter) {
  const labels = environments.map((each) => each.label);
  const comparisons = environments.flatMap((each) => each.comparison ?? []);
  const verdicts =
      comparisons.map((each) => new Map(each.cases.map((verdict) => [labelOf(verdict), verdict])));
  const measured = environments.map(
      (each) => new Map(each.measurements.map((measurement) => [measurement.name, measurement])));
  const all = comparisons.flatMap((each) => each.cases);
  const rows =
      groupBy(all, labelOf).filter(([, [first]]) => filter(first.name)).map(([name, same]) => {
        const isTime = name === same[0].name;
        // The samples are times, so they say nothing of another metric.
        const sides = measured.map((side) => isTime ? side.get(name) : undefined);
        return {name, sides, judged: same.find((each) => each.ratio)};
      });
  const reach = reachOf(all);
  /** @typedef {typeof rows[number]} Row */
  const samplesOf = (/** @type {Row} */ row) => row.sides.map((side) => side?.samples ?? []);
  const drawSamples = (/** @type {Row} */ row, /** @type {number} */ width) =>
      row.sides.some(Boolean) ? strips(samplesOf(row), width) : null;
  const baseOf = (/** @type {Row} */ row) =>
      row.sides[0]?.seconds ?? row.judged?.base_seconds ?? row.judged?.base;
  /** @type {Column<Row>[]} */
  const columns = [
    nameColumn('case'), {
      ...numberColumn(labels[0], baseOf, asTime),
      cell: (row) =>
          numberColumn('', baseOf, row.judged?.base === undefined ? asTime : asCount).cell(row)
    }
  ];
  verdicts.forEach((column, i) => {
    columns.push({
      title: `${labels[i + 1]} / ${labels[0]}`,
      cell: (row) => ratioCell(column.get(row.name), reach),
      key: (row) => column.get(row.name)?.ratio
    });
    const energy = (/** @type {Row} */ {sides}) =>
        sides[0]?.joules && (sides[i + 1]?.joules ?? 0) / sides[0].joules || undefined;
    if (rows.some(energy))
      columns.push(numberColumn(
          verdicts.length > 1 ? `energy, ${labels[i + 1]}` : 'energy', energy,
          (ratio) => ratio.toFixed(2)));
  });
  columns.push({title: 'samples', cell: (row) => drawSamples(row, 110)});
  const detail =
      (/** @type {Row} */ row) => [drawSamples(row, 640), legend(labels), plainTable([
                                     ['', 'median', 'fastest', 'slowest', 'power', 'energy'],
                                     ...row.sides.flatMap(
                                         (side, i) => side ? [[
                                           labels[i],
                                           ...[side.seconds, ...extent(side.samples)].map(asTime),
                                           metric(side.watts, 'W'), metric(side.joules, 'J')
                                         ]] :
                                                             [])
                                   ])];
  return [
    ...comparisons.map((each, i) => verdictBox(`${labels[i + 1]} against ${labels[0]}`, each)),
    differenceTable(labels, comparisons.map((each) => each.differences)),
    section(
        'Ratios',
        note(
            'The time, or the metric in brackets, over the base’s, with its interval: above 1 is worse. A row opens to show its samples.'),
        legend(labels), table(rows, columns, {detail}))
  ];
}
