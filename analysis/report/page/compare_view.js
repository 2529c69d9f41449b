// Several environments, each against the first.

/** @typedef {Environment['measurements'][number]} Measurement */
/** @typedef {{label: string, index: number, comparison: Comparison}} JudgedRun */
/**
 * One case under one metric. Both lists go by the index of the environment.
 * @typedef {object} RatioRow
 * @property {string} name
 * @property {(CaseVerdict|undefined)[]} verdicts
 * @property {(Measurement|undefined)[]} sides
 */

/**
 * All but the base, the newest first.
 * @param {Environment[]} environments
 * @returns {JudgedRun[]}
 */
function newestFirst(environments) {
  const judged = environments.flatMap(
      ({label, comparison}, index) => comparison ? {label, index, comparison} : []);
  return sortedBy(judged.reverse(), (run) => environments[run.index].moment, -1);
}

/**
 * The cases that are alarming in the first of the runs come first, then those of the second.
 * @param {Environment[]} environments
 * @param {JudgedRun[]} runs
 * @returns {RatioRow[]}
 */
function ratioRows(environments, runs) {
  const judged = environments.map(
      ({comparison}) => new Map(comparison?.cases.map((each) => [labelOf(each), each])));
  const measured =
      environments.map(({measurements}) => new Map(measurements.map((each) => [each.name, each])));
  const all = runs.flatMap((run) => run.comparison.cases);
  return [...new Set([...all.filter(isAlarming), ...all].map(labelOf))].map(
      (name) => ({
        name,
        verdicts: judged.map((column) => column.get(name)),
        // The samples are times, so a name with another metric in brackets finds none.
        sides: measured.map((side) => side.get(name))
      }));
}

/**
 * @param {RatioRow} row
 * @param {number} width
 */
function sampleStrips({sides}, width) {
  return sides.some(Boolean) ? strips(sides.map((side) => side?.samples ?? []), width) : null;
}

/** @param {string[]} labels */
function sampleLegend(labels) {
  return legend(labels.map((name, i) => ({name, colour: colourAt(i), marker: 0})));
}

/**
 * @param {RatioRow} row
 * @param {string[]} labels
 * @param {number} reach
 */
function ratioDetail(row, labels, reach) {
  const hasPower = row.sides.some((side) => side?.watts);
  const rows = labels.map((label, i) => {
    const side = row.sides[i];
    const times = side ? [side.seconds, ...extent(side.samples)].map(asTime) : ['', '', ''];
    const power = hasPower ? [metric(side?.watts, 'W'), metric(side?.joules, 'J')] : [];
    const verdict = ratioCell(row.verdicts[i], reach);
    return [label, verdict ? html('div', {}, verdict) : '', ...times, ...power];
  });
  const titles =
      ['', 'ratio', 'median', 'fastest', 'slowest', ...hasPower ? ['power', 'energy'] : []];
  const samples = sampleStrips(row, Math.min(640, detailWidth()));
  return [samples, samples && sampleLegend(labels), plainTable(titles, rows)];
}

/**
 * @param {string} title
 * @returns {Column<RatioRow>}
 */
function baseColumn(title) {
  const timedIn = (/** @type {RatioRow} */ row) => row.verdicts.find((each) => each?.ratio);
  const key = (/** @type {RatioRow} */ row) =>
      row.sides[0]?.seconds ?? timedIn(row)?.base_seconds ?? timedIn(row)?.base;
  const cell = (/** @type {RatioRow} */ row) => {
    const count = timedIn(row)?.base;
    return count === undefined ? asTime(key(row)) || null : asCount(count);
  };
  return {title, key, cell, number: true};
}

/**
 * @param {RatioRow[]} rows
 * @param {JudgedRun[]} runs
 * @param {string[]} labels
 */
function ratioSection(rows, runs, labels) {
  const reach = reachOf(runs.flatMap((run) => run.comparison.cases));
  const isPair = runs.length === 1;
  /** @type {Column<RatioRow>[]} */
  const ratios = runs.map(({label, index}) => ({
                            title: isPair ? `${label} / ${labels[0]}` : label,
                            cell: ({verdicts}) => isPair ? ratioCell(verdicts[index], reach) :
                                                           briefRatioCell(verdicts[index]),
                            key: ({verdicts}) => verdicts[index]?.ratio,
                            number: !isPair,
                            unlabelled: isPair
                          }));
  const columns = [nameColumn('case'), ...ratios, baseColumn(labels[0])];
  // With more runs than that, these are only in a row's detail.
  const hasRoom = runs.length <= 3;
  for (const {label, index} of hasRoom ? runs : []) {
    const energy = (/** @type {RatioRow} */ {sides}) =>
        sides[0]?.joules && (sides[index]?.joules ?? 0) / sides[0].joules || undefined;
    if (rows.some(energy))
      columns.push(numberColumn(
          isPair ? 'energy' : `energy, ${label}`, energy, (ratio) => ratio.toFixed(2)));
  }
  if (hasRoom)
    columns.push({title: 'samples', cell: (row) => sampleStrips(row, 110), unlabelled: true});
  return section(
      'Ratios',
      note(
          `The time, or the metric in brackets, over that of ${labels[0]}: above 1 is worse. ` +
          `A row opens to show its ${isPair ? '' : 'intervals and '}samples.`),
      hasRoom ? sampleLegend(labels) : null,
      table('ratios', rows, columns, {detail: (row) => ratioDetail(row, labels, reach)}));
}

/**
 * @param {JudgedRun[]} runs
 * @param {string} base
 */
function otherRunsSection(runs, base) {
  const rows = runs.map(({label, comparison}) => ({name: label, comparison}));
  const verdict = (/** @type {typeof rows[number]} */ {comparison}) =>
      html('div', {class: `toned ${comparison.verdict}`}, wrapping(comparison.headline, 32));
  return section(
      `The other runs against ${base}`,
      table(
          'runs', rows, [nameColumn('run'), {title: 'verdict', cell: verdict, unlabelled: true}],
          {detail: (row) => groundsOf(row.comparison), step: 3}));
}

/**
 * @param {Environment[]} environments
 * @param {Filter} filter
 */
function compareView(environments, filter) {
  const labels = environments.map((each) => each.label);
  const byAge = newestFirst(environments);
  const hasFailed =
      (/** @type {JudgedRun} */ run) => ['regression', 'failed'].includes(run.comparison.verdict);
  const lead = byAge.find(hasFailed) ?? byAge[0];
  const others = byAge.filter((run) => run !== lead), runs = [lead, ...others];
  const [newest] = byAge;
  let title = `${lead.label} against ${labels[0]}`;
  if (lead !== newest) {
    title += `. The newest run is ${newest.label}, with the verdict ${newest.comparison.verdict}.`;
  } else if (others.length > 0) {
    title += `. It is the newest of the ${others.length + 1} runs that were judged.`;
  }
  const differences = differenceTable(
      [labels[0], ...runs.map((run) => run.label)], runs.map((run) => run.comparison.differences));
  const rows = ratioRows(environments, runs).filter((row) => filter(row.name));
  const ratios = ratioSection(rows, runs, labels);
  const box = verdictBox(title, lead.comparison);
  if (others.length === 0) return [box, differences, ratios];
  return [
    box, otherRunsSection(sortedBy(others, (run) => hasFailed(run) ? 0 : 1, 1), labels[0]), ratios,
    differences
  ];
}
