// The nodes of a fleet.

/** @param {FleetData} fleet */
function peersBox({hosts, findings}) {
  const named = (/** @type {string} */ verdict) =>
      hosts.filter((host) => host.verdict === verdict).map((host) => host.name);
  const having = (/** @type {'slower'|'withoutPeers'} */ field) =>
      hosts.filter((host) => host[field]).map((host) => host.name);
  const [slower, lonely, failed] = [having('slower'), having('withoutPeers'), named('failed')];
  const suspects =
      hosts
          .filter(
              (host) => host.suspect || host.cases.some((each) => each.suspect && !each.excused))
          .map((host) => host.name);
  let [tone, title] = ['pass', `None of ${counted(hosts.length, 'node')} is slower than its peers`];
  if (!hosts.some((host) => host.ratio)) {
    [tone, title] = ['inconclusive', 'No verdict: that takes 3 nodes with the same hardware'];
  } else if (slower.length > 0) {
    [tone, title] = ['regression', `Slower than their peers: ${slower.join(', ')}`];
  } else if (suspects.length > 0) {
    [tone, title] =
        ['inconclusive', `Far slower than their peers, without proof: ${suspects.join(', ')}`];
  } else if (named('inconclusive').length > named('pass').length) {
    [tone, title] =
        ['inconclusive', 'The nodes differ too much to tell: compare each with its past'];
  } else if (lonely.length > 0) {
    [tone, title] =
        ['inconclusive', `No peers with this hardware and these cases: ${lonely.join(', ')}`];
  }
  const failures = failed.length > 0 ? `With failed or missing cases: ${failed.join(', ')}` : '';
  return html(
      'div', {class: `verdict ${failures ? 'failed' : tone}`}, html('strong', {}, title),
      html('p', {}, failures),
      hosts.filter((host) => host.withoutPeers)
          .slice(0, 10)
          .map((host) => note(`${host.name}: ${host.detail}`)),
      findings.map(note));
}

/**
 * @param {FleetData} fleet
 * @param {Host} host
 * @returns {CaseVerdict[]}
 */
function verdictsOn({names}, host) {
  const rest = host.rest.map(
      ([name, verdict, ratio]) => ({name: names[name], verdict, ratio: ratio || undefined}));
  return [...host.cases, ...rest];
}

/**
 * @param {FleetData} fleet
 * @param {Filter} filter
 * @param {(node: string) => Child} buttonToRunOf
 */
function fleetView(fleet, filter, buttonToRunOf) {
  const {against, comparison, hosts} = fleet;
  const ratios = hosts.map((host) => ({name: '', verdict: '', ratio: host.ratio}));
  const reach = reachOf(ratios);
  const matching = (/** @type {Host} */ host) =>
      verdictsOn(fleet, host).filter((each) => filter(`${host.name} ${each.name}`));
  const word = (/** @type {Host} */ host) => host.verdict === 'failed' && host.slower ?
      'failed, slower' :
      against === 'peers' && host.slower ? 'slower' :
                                           host.verdict;
  /** @type {Column<Host>[]} */
  const columns = [
    nameColumn('node'),
    {
      title: 'verdict',
      unlabelled: true,
      key: word,
      cell: (host) => toned(`word ${host.verdict}`, word(host))
    },
    {
      title: 'median ratio',
      unlabelled: true,
      key: (host) => host.ratio,
      cell: ({name, verdict, ratio}) => ratio ?
          html(
              'div', {class: 'ratio'}, `${ratio.toFixed(3)} `,
              whisker({name, verdict, ratio, interval: [ratio, ratio]}, reach)) :
          null
    },
    {title: '', cell: (host) => wrapping(host.detail, 32)},
  ];
  const detail = (/** @type {Host} */ host) =>
      [buttonToRunOf(host.name),
       host.cases.length > 0 ? verdictTable('node', matching(host)) : note(host.detail)];
  const nodes = table(
      'nodes', hosts.filter((host) => filter(host.name) || matching(host).length > 0), columns,
      {detail});
  const base = against === 'peers' ? 'the median of the nodes that have the same hardware' :
                                     'its own earlier time';
  return [
    comparison ? verdictBox('Each node against itself', comparison) : peersBox(fleet),
    comparison ? differenceTable(['before', 'after'], [comparison.differences]) : null,
    section(
        'Nodes',
        note(`A node’s time over ${base}. A row opens to show its cases, the worst first.`), nodes),
    comparison ? section(
                     'The fleet’s cases',
                     verdictTable('fleet', comparison.cases.filter((each) => filter(each.name)))) :
                 null
  ];
}
