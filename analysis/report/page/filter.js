// Which names the filter keeps.

/** @typedef {(name: string) => boolean} Filter */

/**
 * A number must match whole, so `classes:2` finds neither `classes:21` nor `subclasses:2`. A `*` at
 * the end lifts that.
 * @param {string} word
 */
function patternOf(word) {
  const text = word.replace(/\*$/, '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const start = /^\w+:\d/.test(word) ? '(?<!\\w)' : /^\d/.test(word) ? '(?<!\\d)' : '';
  const end = /:[\d.x]*\d$/.test(word) ? '(?![a-z\\d]|\\.\\d)' : /\d$/.test(word) ? '(?!\\d)' : '';
  return new RegExp(start + text + end, 'i');
}

/**
 * Keeps the names that hold all the words.
 * @param {string} words
 * @returns {Filter}
 */
function filterOf(words) {
  const patterns = words.split(/\s+/).filter(Boolean).map(patternOf);
  return (name) => patterns.every((pattern) => pattern.test(name));
}

function nothingMatches() {
  return note(
      'Nothing matches the filter. A number matches only whole, unless a * follows it: classes:2*');
}
