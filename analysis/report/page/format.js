// Numbers for people.

/**
 * Three digits and a prefix: "12.3 ms".
 * @param {number|undefined} value
 * @param {string} unit
 */
function metric(value, unit) {
  if (!value) return '';
  const largest = unit === 's' ? 0 : 5;
  const power = Math.max(
      -4, Math.min(largest, Math.floor(Math.log10(Number(value.toPrecision(3))) / 3 + 1e-9)));
  const prefix = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G', 'T', 'P'][power + 4];
  return `${Number((value / 1000 ** power).toPrecision(3))} ${prefix}${unit}`.trim();
}

/** @param {number|undefined} value */
function asTime(value) {
  return metric(value, 's');
}

/**
 * "+12%" for 1.12.
 * @param {number} ratio
 */
function asChange(ratio) {
  if (Math.abs(ratio - 1) < 0.005) return '0%';
  return `${ratio < 1 ? '−' : '+'}${(100 * Math.abs(ratio - 1)).toFixed(0)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number[]} values */
function median(values) {
  const order = [...values].sort((a, b) => a - b);
  return (order[(order.length - 1) >> 1] + order[order.length >> 1]) / 2;
}

/**
 * @param {number[]} values
 * @returns {[number, number]}
 */
function extent(values) {
  return [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity)
  ];
}

/**
 * The least that a scale of these values should span, so that noise does not fill it.
 * @param {number[]} values
 */
function calmRange(values) {
  const [low, high] = extent(values);
  const middle = Math.sqrt(low * high);
  return [middle / 1.3, middle * 1.3];
}

/**
 * Shortens a commit's hash, and leaves any other text alone.
 * @param {string} text
 */
function abbreviated(text) {
  return /^[0-9a-f]{40}$/.test(text) ? text.slice(0, 12) : text;
}

/** @param {number} value */
function asAmount(value) {
  return value < 1e4 ? String(Number(value.toPrecision(4))) : metric(value, '');
}

/** @param {number} factor */
function asFactor(factor) {
  return `${Number(factor.toPrecision(3))}×`;
}

/** @param {number} share */
function asShare(share) {
  return `${Math.round(100 * share)}%`;
}
