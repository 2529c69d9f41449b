// Each case over time. Runs count from 0.

/**
 * @param {HistoryData} history
 * @param {number} run
 */
function runTitle(history, run) {
  const {file, date, commit} = history.runs[run];
  return [`run ${run}`, date, commit.slice(0, 12), file].filter(Boolean).join(', ');
}

/**
 * @param {HistoryData} history
 * @param {HistoryEvent} event
 */
function causesOf(history, event) {
  const causes = event.causes.map((each) => {
    const place = each.run === event.run ? '' : ` (at run ${each.run})`;
    return `${each.field}: ${abbreviated(each.base)} → ${abbreviated(each.new)}${place}`;
  });
  return causes.length > 0 ? causes.map((cause) => wrapping(cause)) :
                             note(`Nothing recorded; ${history.runs[event.run].file}`);
}

/**
 * @param {number} ratio
 * @param {string} after
 */
function changeText(ratio, after = '') {
  return toned(ratio > 1 ? 'slower' : 'faster', `${asChange(ratio)}${after} `);
}

/** @param {string} lapse */
function lapseText(lapse) {
  return toned(lapse.startsWith('failed') ? 'error' : 'inconclusive', `${lapse} `);
}

/**
 * @param {HistoryData} history
 * @param {CaseHistory} each
 */
function historyPlot(history, {times, changes}) {
  const points = times.map((y, x) => ({x, y, title: `${runTitle(history, x)}: ${asTime(y)}`}))
                     .filter((point) => point.y);
  const marks = changes.map(({run, ratio}) => ({
                              x: run,
                              tone: ratio > 1 ? 'slower' : 'faster',
                              title: `${asChange(ratio)} at ${runTitle(history, run)}`
                            }));
  const days = history.runs.map(({date}) => date.slice(0, 10));
  const byDay = days.every(Boolean) && days[0] !== days.at(-1);
  return [
    plot(
        [{name: '', colour: colourAt(0), marker: 0, points}],
        {label: (run) => byDay ? days[run] : `run ${run}`, ticks: points.map((point) => point.x)},
        {log: true, label: asTime, covers: calmRange(times.filter(Boolean))},
        {width: detailWidth(), marks}),
    ...marks.map((mark) => note(mark.title))
  ];
}

/**
 * The level of the last few runs over that of the first few. It shows a slow drift, and a step in a
 * history that is too short for change points.
 * @param {CaseHistory} each
 */
function driftOf({times}) {
  const timed = times.filter(Boolean);
  const few = Math.min(5, Math.floor(timed.length / 3));
  return few > 0 ? median(timed.slice(-few)) / median(timed.slice(0, few)) : undefined;
}

/** @param {number} ratio */
function sizeOfChange(ratio) {
  return Math.abs(Math.log(ratio));
}

/**
 * Failing cases, then those that changed from the newest change on, then the rest by their drift.
 * @param {CaseHistory[]} cases
 */
function changedFirst(cases) {
  const bySize =
      sortedBy(cases, (each) => sizeOfChange(each.changes.at(-1)?.ratio ?? driftOf(each) ?? 1), -1);
  const byAge = sortedBy(bySize, (each) => each.changes.at(-1)?.run ?? (each.lapse ? 0 : -1), -1);
  return sortedBy(byAge, (each) => each.lapse?.startsWith('failed') ? 0 : 1, 1);
}

/**
 * @param {string} name
 * @param {HistoryData} history
 * @param {CaseHistory[]} cases
 * @param {number} step
 */
function historyTable(name, history, cases, step) {
  /** @type {Column<CaseHistory>[]} */
  const columns = [
    nameColumn('case'),
    {
      title: 'changes',
      unlabelled: true,
      key: (each) => each.changes.at(-1)?.run,
      cell: (each) => each.changes.slice(-3).map(
          ({run, ratio}) => changeText(ratio, `\u00a0at\u00a0run\u00a0${run}`))
    },
    {
      title: 'newest',
      number: true,
      key: (each) => each.times.at(-1) || Infinity,
      cell: (each) => each.lapse ? lapseText(each.lapse) : asTime(each.times.at(-1))
    },
    numberColumn('first to last', driftOf, asChange),
    {
      title: 'over time',
      unlabelled: true,
      cell: (each) => each.times.some(Boolean) ? sparkline(each) : null
    },
  ];
  return table(
      name, cases, columns,
      {step, detail: (each) => each.times.some(Boolean) ? historyPlot(history, each) : null});
}

/**
 * Cases that still fail, and then the newest events. In each, the largest change comes first.
 * @param {HistoryEvent[]} events
 */
function urgentFirst(events) {
  const ordered = events.map(
      (event) =>
          ({...event, cases: sortedBy(event.cases, (each) => sizeOfChange(each.ratio), -1)}));
  const byAge =
      sortedBy(sortedBy(ordered, (event) => event.cases[0].ratio, -1), (event) => event.run, -1);
  return sortedBy(byAge, (event) => event.lapse?.startsWith('failed since') ? 0 : 1, 1);
}

/**
 * @param {HistoryData} history
 * @param {HistoryEvent[]} events
 */
function eventTable(history, events) {
  const typical = (/** @type {HistoryEvent} */ event) =>
      median(event.cases.map((each) => each.ratio));
  const membersOf = (/** @type {HistoryEvent} */ event) =>
      event.cases.map((each) => history.cases[each.index]);
  /** @type {Column<HistoryEvent>[]} */
  const columns = [
    {
      title: 'cases',
      unlabelled: true,
      key: (event) => -event.cases.length,
      cell: (event) =>
          [wrapping(membersOf(event)[0].name, 32),
           event.cases.length > 1 ? note(`and ${event.cases.length - 1} more`) : null]
    },
    {
      title: 'change',
      number: true,
      unlabelled: true,
      key: typical,
      cell: (event) => event.lapse ? lapseText(event.lapse) : changeText(typical(event))
    },
    numberColumn('run', (event) => event.run, String),
    {
      title: 'date',
      number: true,
      unlabelled: true,
      cell: (event) => history.runs[event.run].date.slice(0, 16).replace('T', ' ') || null
    },
    {title: 'what changed there', unlabelled: true, cell: (event) => causesOf(history, event)},
  ];
  return table(
      'events', events, columns,
      {step: 8, detail: (event) => historyTable('event', history, membersOf(event), 20)});
}

/**
 * Names the cases of the most urgent event.
 * @param {HistoryData} history
 */
function historyBox(history) {
  const {runs, cases, events} = history;
  const title = `${counted(runs.length, 'run')} of ${counted(cases.length, 'case')}: ${
      counted(events.length, 'event')}`;
  const days = [runs[0], runs[runs.length - 1]].map((run) => run.date.slice(0, 10));
  const span = note([...new Set(days)].filter(Boolean).join(' to '));
  const [lead] = urgentFirst(events);
  if (!lead) return html('div', {class: 'verdict'}, html('strong', {}, title), span);
  const {lapse, run} = lead;
  const tone = lapse          ? (lapse.startsWith('failed since') ? 'failed' : 'inconclusive') :
      lead.cases[0].ratio > 1 ? 'slower' :
                                'faster';
  const when = run === runs.length - 1 ? ' in the newest run' : ` at run ${run}`;
  const named = firstFew(
      lead.cases,
      ({
        index,
        ratio
      }) => [lapse ? lapseText(lapse) : changeText(ratio, when), wrapping(cases[index].name)]);
  return html('div', {class: `verdict ${tone}`}, html('strong', {}, title), named, span);
}

/**
 * @param {HistoryData} history
 * @param {Filter} filter
 */
function historyView(history, filter) {
  const events =
      history.events
          .map((event) => ({
                 ...event,
                 cases: event.cases.filter((each) => filter(history.cases[each.index].name))
               }))
          .filter((event) => event.cases.length > 0);
  const cases = changedFirst(history.cases.filter((each) => filter(each.name)));
  let none = history.runs.length < 14 ? 'None. Finding a step takes about 14 runs.' : 'None.';
  if (history.events.length > 0) none = 'None of these cases has one.';
  const aboutEvents =
      'Cases that stepped to another level together, are slower in the newest run, or lost ' +
      'their times. The change is their median. A row opens to show them.';
  return [
    historyBox(history),
    section(
        'Events',
        ...events.length > 0 ? [note(aboutEvents), eventTable(history, urgentFirst(events))] :
                               [note(none)]),
    section(
        'Cases', note('Those that changed come first. A row opens to show each run.'),
        historyTable('history', history, cases, 100))
  ];
}
