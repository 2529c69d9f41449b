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
  const short = (/** @type {string} */ text) =>
      /^[0-9a-f]{40}$/.test(text) ? text.slice(0, 12) : text;
  const causes = event.causes.map(
      (each) => `${each.field}: ${short(each.base)} → ${short(each.new)}${
          each.run === event.run ? '' : ` (at run ${each.run})`}`);
  return causes.length > 0 ? causes.map((cause) => html('div', {}, cause)) :
                             note(`Nothing recorded; ${history.runs[event.run].file}`);
}

/**
 * @param {number} ratio
 * @param {string} after
 */
function changeText(ratio, after = '') {
  return html(
      'span', {class: `toned ${ratio > 1 ? 'slower' : 'faster'}`}, `${asChange(ratio)}${after} `);
}

/** @param {string} lapse */
function lapseText(lapse) {
  return html(
      'span', {class: `toned ${lapse.startsWith('failed') ? 'error' : 'inconclusive'}`}, lapse);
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
  const day = (/** @type {number} */ run) =>
      history.runs[run] ? history.runs[run].date.slice(0, 10) || `run ${run}` : '';
  return [
    plot(
        [{name: '', points, shape: 'dots'}], {label: day}, {log: true, label: asTime},
        {width: 1200, marks}),
    ...marks.map((mark) => note(mark.title))
  ];
}

/**
 * @param {HistoryData} history
 * @param {CaseHistory[]} cases
 * @param {number} step
 */
function historyTable(history, cases, step) {
  return table(
      cases,
      [
        nameColumn('case'),
        {title: 'over time', cell: (each) => each.times.some(Boolean) ? sparkline(each) : null},
        {
          title: 'newest',
          number: true,
          key: (each) => each.times.at(-1) || Infinity,
          cell: (each) => each.lapse ? lapseText(each.lapse) : asTime(each.times.at(-1))
        },
        {
          title: 'changes',
          key: (each) => each.changes.at(-1)?.run,
          cell: (each) => each.changes.slice(-3).map(
              ({run, ratio}) => changeText(ratio, `\u00a0at\u00a0${run}`))
        },
      ],
      {step, detail: (each) => each.times.some(Boolean) ? historyPlot(history, each) : null});
}

/**
 * @param {HistoryData} history
 * @param {HistoryEvent[]} events
 */
function eventTable(history, events) {
  const typical = (/** @type {HistoryEvent} */ event) =>
      median(event.cases.map((each) => each.ratio));
  return table(
      sortedBy(
          sortedBy(events, (event) => event.cases.length, -1),
          (event) => event.lapse?.startsWith('failed since') ? 0 : 1, 1),
      [
        numberColumn('run', (/** @type {HistoryEvent} */ event) => event.run, String),
        {
          title: 'date',
          cell: (event) => history.runs[event.run].date.slice(0, 16).replace('T', ' ')
        },
        numberColumn('cases', (/** @type {HistoryEvent} */ event) => event.cases.length, String),
        {
          title: 'change',
          number: true,
          key: typical,
          cell: (event) => event.lapse ? lapseText(event.lapse) : changeText(typical(event))
        },
        {title: 'what changed there', cell: (event) => causesOf(history, event)},
      ],
      {
        step: 8,
        detail: (event) =>
            historyTable(history, event.cases.map((each) => history.cases[each.index]), 20)
      });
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
  const span = [history.runs[0].date, history.runs.at(-1)?.date ?? ''].filter(Boolean).map(
      (date) => date.slice(0, 10));
  const none = history.runs.length < 14 ? 'None. Finding one takes about 14 runs.' : 'None.';
  return [
    html(
        'div', {class: 'verdict'},
        html(
            'strong', {},
            `${counted(history.runs.length, 'run')} of ${counted(history.cases.length, 'case')}: ${
                counted(history.events.length, 'event')}`),
        note(span.join(' to '))),
    section(
        'Events',
        note(
            'Cases that stepped to another level together, with their median change, or that lost their times. A row opens to show them.'),
        events.length > 0 ? eventTable(history, events) : note(none)),
    section('Cases', historyTable(history, history.cases.filter((each) => filter(each.name)), 100))
  ];
}
