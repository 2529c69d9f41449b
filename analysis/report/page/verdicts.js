// Verdicts, as a comparison and a fleet show them.

/** @param {Comparison} comparison */
function rolloutTables({versions = [], areas, not_covered: gaps = []}) {
  if (!areas) return null;
  const shown = (/** @type {number|undefined} */ ratio) => ratio?.toFixed(3) ?? '';
  const areaRows = areas.map(({area, verdict, geomean, worst, cases}) => {
    return [area, toned(verdict, verdict), shown(geomean), shown(worst), cases];
  });
  const versionRows = versions.map((each) => [each.field, each.base, each.new]);
  return [
    html(
        'div', {class: 'beside'},
        plainTable(['area', 'verdict', 'mean ratio', 'worst', 'cases'], areaRows),
        plainTable(['version', 'base', 'new'], versionRows)),
    note(`Not covered: ${gaps.join('; ')}.`)
  ];
}

/**
 * Whether the case fails the gate or is suspect.
 * @param {CaseVerdict|undefined} each
 */
function isAlarming(each) {
  return !!each && !each.excused &&
      (!!each.suspect || ['error', 'missing', 'slower'].includes(each.verdict));
}

/**
 * The first few lines, and a count of the others.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child[]} draw
 */
function firstFew(items, draw) {
  const shown = items.length > 4 ? 3 : 4;
  const lines = items.slice(0, shown).map((item) => html('li', {}, draw(item)));
  if (items.length > shown) lines.push(html('li', {}, `and ${items.length - shown} more`));
  return lines.length > 0 ? html('ul', {class: 'named'}, lines) : null;
}

/** @param {Comparison} comparison */
function groundsOf(comparison) {
  const warnings = comparison.warnings.map((warning) => `Warning: ${warning}`);
  return [
    firstFew(
        comparison.cases.filter(isAlarming),
        (each) => {
          const change = each.ratio ? `${asChange(each.ratio)} ` : '';
          const word = each.suspect ? 'suspect' : each.verdict;
          return [toned(each.verdict, `${change}${word} `), wrapping(labelOf(each))];
        }),
    ...rolloutTables(comparison) ?? [], ...[...comparison.findings, ...warnings].map(note)
  ];
}

/**
 * @param {string} title
 * @param {Comparison} comparison
 */
function verdictBox(title, comparison) {
  return html(
      'div', {class: `verdict ${comparison.verdict}`}, html('p', {}, title),
      html('strong', {}, comparison.headline), groundsOf(comparison));
}

/**
 * @param {string[]} labels The base's comes first.
 * @param {Difference[][]} lists
 */
function differenceTable(labels, lists) {
  const rows = groupBy(lists.flat(), (each) => each.field).map(([field, all]) => {
    const joined =
        (/** @type {string[]} */ values) => [...new Set(values)].map(abbreviated).join(', ');
    const now =
        lists.map((list) => joined(list.flatMap((each) => each.field === field ? each.new : [])));
    return [field, joined(all.map((each) => each.base)), ...now];
  });
  return section(
      'What differs',
      rows.length > 0 ? plainTable(['', ...labels], rows) :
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

/** @param {CaseVerdict} each */
function intervalOf({interval}) {
  return interval?.[1] ? `${interval[0].toFixed(3)} to ${interval[1].toFixed(3)}` : 'unbounded';
}

/** @param {CaseVerdict} each */
function remarksOn(each) {
  const remark = [
    each.suspect && 'suspect', each.detail, each.excused && `excused: ${each.excused}`
  ].filter(Boolean).join('; ');
  return [remark ? note(remark) : null, ...(each.functions ?? []).map(growthNote)];
}

/**
 * @param {CaseVerdict|undefined} each
 * @param {number} reach
 */
function ratioCell(each, reach) {
  if (!each) return null;
  const verdict = html('span', {class: 'word'}, each.verdict);
  const parts = each.ratio ?
      [
        html('b', {}, `${each.ratio.toFixed(3)} `), verdict, whisker(each, reach),
        html('span', {class: 'faint'}, ` ${intervalOf(each)}`)
      ] :
      verdict;
  return [html('div', {class: `ratio toned ${each.verdict}`}, parts), ...remarksOn(each)];
}

/**
 * For a table of many runs. Only a verdict other than "same" is spelled out.
 * @param {CaseVerdict|undefined} each
 */
function briefRatioCell(each) {
  if (!each) return null;
  const word = each.suspect ? 'suspect' : each.verdict.replace('inconclusive', 'undecided');
  return html(
      'div', {class: `ratio brief toned ${each.verdict}`},
      each.ratio ? html('b', {}, `${each.ratio.toFixed(3)} `) : null,
      word === 'same' ? null : html('span', {class: 'word'}, each.excused ? 'excused' : word));
}

/**
 * @param {string} name
 * @param {CaseVerdict[]} verdicts
 */
function verdictTable(name, verdicts) {
  const reach = reachOf(verdicts);
  return table(name, verdicts.map((each) => ({...each, name: labelOf(each)})), [
    nameColumn('case'), {
      title: 'ratio',
      cell: (each) => ratioCell(each, reach),
      key: (each) => each.ratio,
      unlabelled: true
    }
  ]);
}
