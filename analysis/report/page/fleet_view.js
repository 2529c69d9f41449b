// The nodes of a fleet.

/** @param {Host[]} hosts */
function peersBox(hosts) {
  const named = (/** @type {string} */ verdict) =>
      hosts.filter((host) => host.verdict === verdict).map((host) => host.name);
  const [slower, failed] = [named('regression'), named('failed')];
  const judged = hosts.some((host) => host.ratio);
  const none = judged ?
      `None of ${counted(hosts.length, 'node')} was shown to be slower than its peers` :
      'No verdict: that takes 3 nodes with the same hardware';
  const tone = slower.length + failed.length > 0 ? 'regression' : judged ? 'pass' : 'inconclusive';
  return html(
      'div', {class: `verdict ${tone}`},
      html(
          'strong', {}, slower.length > 0 ? `Slower than their peers: ${slower.join(', ')}` : none),
      failed.length > 0 ? html('p', {}, `With failed or missing cases: ${failed.join(', ')}`) :
                          null);
}

/**
 * @param {FleetData} fleet
 * @param {Filter} filter
 */
function fleetView({against, comparison, hosts}, filter) {
  const ratios = hosts.map((host) => ({name: '', verdict: '', ratio: host.ratio}));
  const reach = reachOf(ratios);
  const matching = (/** @type {Host} */ host) =>
      host.cases.filter((each) => filter(host.name) || filter(each.name));
  const word = (/** @type {Host} */ host) =>
      against === 'peers' && host.verdict === 'regression' ? 'slower' : host.verdict;
  const nodes = table(
      hosts.filter((host) => filter(host.name) || matching(host).length > 0),
      [
        nameColumn('node'),
        {
          title: 'verdict',
          key: word,
          cell: (host) => html('span', {class: `cell toned ${host.verdict}`}, word(host))
        },
        {
          title: 'median ratio',
          key: (host) => host.ratio,
          cell: ({name, verdict, ratio}) => ratio ?
              html(
                  'span', {class: 'cell'},
                  whisker({name, verdict, ratio, interval: [ratio, ratio]}, reach),
                  ` ${ratio.toFixed(3)}`) :
              null
        },
        {title: '', cell: (host) => host.detail},
      ],
      {detail: (host) => host.cases.length > 0 ? verdictTable(matching(host)) : note(host.detail)});
  const base = against === 'peers' ? 'the median of the nodes that have the same hardware' :
                                     'its own earlier time';
  return [
    comparison ? verdictBox('Each node against itself', comparison) : peersBox(hosts),
    comparison ?
        section('What differs', plainTable([
                  ['', 'before', 'after'],
                  ...comparison.differences.map((each) => [each.field, each.base, each.new])
                ])) :
        null,
    section(
        'Nodes', note(`A node’s time over ${base}. A row opens to show its worst cases.`), nodes),
    comparison ? section(
                     'The fleet’s cases',
                     verdictTable(comparison.cases.filter((each) => filter(each.name)))) :
                 null
  ];
}
