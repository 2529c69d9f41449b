// The address holds what the reader chose, so that reloading or sharing it shows the same:
// page.html#compare?filter=softmax&sort.ratios=-base. Its words are only ever looked up or shown as
// text.

/** The address's view, and its settings. */
function readAddress() {
  const [view, ...query] = location.hash.slice(1).split('?');
  return {view, settings: new URLSearchParams(query.join('?'))};
}

let address = readAddress();

/** @param {'pushState'|'replaceState'} step Only after the first does Back return here. */
function writeAddress(step) {
  // A case's name stays readable, since a fragment may hold these two signs.
  const query = String(address.settings).replaceAll('%3A', ':').replaceAll('%2F', '/');
  try {
    window.history[step](null, '', `#${address.view}${query && '?'}${query}`);
  } catch {
    // Browsers refuse this in a sandboxed frame or when it comes too often. The page still works.
  }
}

/**
 * @param {string} name
 * @param {string} value If it is empty, the setting is left out.
 */
function remember(name, value) {
  if (value) {
    address.settings.set(name, value);
  } else {
    address.settings.delete(name);
  }
  writeAddress('replaceState');
}

/** @param {string} name */
function remembered(name) {
  return address.settings.get(name) ?? '';
}
