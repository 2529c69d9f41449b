// Which of a run's cases belong in one figure.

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

/** @param {TimedCase[]} group */
function devicesIn(group) {
  return [...new Set(group.map((each) => each.device))].sort();
}
