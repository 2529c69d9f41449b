// One run.

/** @param {Partial<TimedCase>} each */
function caseDetail({samples = [], kernels = {}, notes = {}}) {
  const resources = ['registers', 'spill_bytes', 'shared_bytes'];
  const rows = Object.entries(kernels).map(
      ([name, used]) => [name, ...resources.map((resource) => String(used[resource] ?? ''))]);
  return [
    note(
        samples.length > 0 ? `Samples: ${samples.map(asTime).join(', ')}` :
                             'The page holds no samples of it.'),
    ...Object.entries(notes).map(([name, text]) => note(`${name}: ${text}`)),
    rows.length > 0 ? plainTable(['kernel', ...resources], rows) : null
  ];
}

/** @param {(Case&Partial<TimedCase>)[]} cases */
function caseTable(cases) {
  /** @type {[string, keyof TimedCase, (value: number) => string][]} */
  const measures = [
    ['time', 'seconds', asTime], ['items', 'items_per_second', (rate) => metric(rate, '/s')],
    ['bytes', 'bytes_per_second', (rate) => metric(rate, 'B/s')],
    ['of ceiling', 'ceiling_share', asShare], ['power', 'watts', (watts) => metric(watts, 'W')],
    ['energy', 'joules', (joules) => metric(joules, 'J')]
  ];
  return table(
      'cases', cases,
      [
        nameColumn('case'),
        ...measures.filter(([, field]) => cases.some((each) => each[field]))
            .map(
                ([title, field, format]) => numberColumn(
                    title,
                    (/** @type {Partial<TimedCase>} */ each) => Number(each[field]) || undefined,
                    format)),
        {
          title: 'samples',
          unlabelled: true,
          cell: (each) => each.samples?.length ? strips([each.samples], 90) : null
        },
        {
          title: '',
          cell: (each) => {
            const remark = wrapping(each.failure ?? each.disturbances?.join(', ') ?? '', 24);
            const tone = each.failure ? 'error' : 'inconclusive';
            return remark && html('div', {class: `toned ${tone}`}, remark);
          }
        },
      ],
      {detail: caseDetail});
}

/**
 * @param {TimedCase[]} cases
 * @param {RunData['roofs']} roofs
 */
function runFigures(cases, roofs) {
  const variants = groupsOver(cases, ['variant', 'device'], variantOf);
  const scaling = sweepsOver(cases, 'threads', (each) => each.threads);
  const phases = groupsOver(cases, ['phase'], (each) => each.phase);
  const counting = cases.filter((each) => each.operations_per_second && each.bytes_per_second);
  const steady = counting.filter((each) => each.phase === 'steady' && each.workload !== 'peak');
  const devices = groupBy(steady, (each) => `${each.device}, ${counted(each.threads, 'thread')}`);
  const metered = cases.filter((each) => each.joules);
  const energy = groupBy(metered, (each) => nameWithout(each, ['variant', 'device']));
  const aboutRoofs =
      'The roofs were measured in this run. A case can pass them if it fits a cache, ' +
      'or saves operations that the plain method needs.';
  const aboutThreads = 'Both scales are logarithmic, so a variant that scales perfectly ' +
      'runs parallel to the ideal line.';
  const aboutSizes = 'Both scales are logarithmic. The ceiling is the rate that the ' +
      'device’s measured peak allows at that size.';
  return [
    gallery('Variants side by side', 'The speed over the slowest one’s.', variants, variantChart),
    gallery('Thread scaling', aboutThreads, scaling, threadChart),
    gallery('Size sweeps', aboutSizes, sizeSweeps(cases), sizeChart),
    gallery('Phases', 'A longer bar takes longer.', phases, phaseChart),
    gallery('Roofline', aboutRoofs, devices, (group) => rooflineChart(group, roofs)),
    gallery('Energy', 'Joules for the same work, and the power drawn.', energy, energyChart),
  ];
}

/**
 * @param {RunData} run
 * @param {Case[]} descriptions
 * @returns {(Case&Partial<TimedCase>)[]}
 */
function casesOf({rows}, descriptions) {
  return rows.map(([description, samples, seconds, ...rest]) => {
    const [items_per_second, operations_per_second, bytes_per_second, ceiling_share, watts, joules] =
        rest;
    const rates = {items_per_second, operations_per_second, bytes_per_second, ceiling_share};
    return {...descriptions[description], samples, seconds, ...rates, watts, joules};
  });
}

/**
 * @param {RunData} run
 * @param {Case[]} cases
 */
function runBox({label, date, environment}, cases) {
  const failed = cases.filter((each) => each.failure).length;
  const outcome = `${counted(cases.length - failed, 'case')} timed`;
  const title = `${label}: ${outcome}${failed ? `, ${failed} failed or skipped` : ''}`;
  const devices = environment.filter(([field]) => cases.some((each) => each.device === field));
  const place = [date, ...devices.map((device) => device.join(' '))].filter(Boolean).join(' · ');
  return html(
      'div', {class: `verdict ${failed ? 'failed' : ''}`}, html('strong', {}, title), note(place));
}

/**
 * @param {RunData} run
 * @param {Case[]} descriptions
 * @param {Filter} filter
 */
function runView(run, descriptions, filter) {
  const all = casesOf(run, descriptions);
  // The filter that found a node must not hide that node's cases.
  const matches = (/** @type {{name: string}} */ each) => filter(`${run.node} ${each.name}`);
  const cases = all.filter(matches);
  const timed = /** @type {TimedCase[]} */ (cases.filter((each) => each.seconds));
  const loads = run.soak.filter((load) => load.speeds.length > 0 && matches(load));
  /** @type {[string, {speeds: number[], colour: string}][]} */
  const soaks = loads.map(({name, watts, speeds}) => {
    const loaded = all.find((each) => each.name === name);
    const colour = loaded ? colourOf(loaded) : 'var(--ink)';
    return [`${name} ${metric(watts, 'W')}`, {speeds, colour}];
  });
  const environment = plainTable(['what', 'value'], run.environment);
  return [
    runBox(run, all),
    ...runFigures(timed, run.roofs),
    gallery(
        'Soak', 'Speed with all devices loaded, as a share of the speed alone.', soaks, soakChart),
    section('Cases', caseTable(sortedBy(cases, (each) => each.failure ? 0 : 1, 1))),
    run.environment.length > 0 ? section('Environment', environment) : null,
  ];
}
