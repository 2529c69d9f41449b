// Colours are given out once for the whole page, so no filter, chart or run changes them.

const paletteSize = 12;  // --c0 to --c11 in page.css.

/** @type {Map<string, number>} */
const variantColours = new Map();

/** @param {number} index */
function colourAt(index) {
  // The golden angle keeps any further hues apart.
  return index < paletteSize ? `var(--c${index})` : `hsl(${index * 137.5 % 360}, 55%, 50%)`;
}

/**
 * The variants of one workload never share a colour. Others do only when the palette runs out.
 * @param {Case[]} cases
 */
function assignColours(cases) {
  const families = groupBy(cases, (each) => each.workload)
                       .map(([, group]) => new Set(group.map((each) => each.variant)));
  const familiesOf = new Map(groupBy(
      families.flatMap((family) => [...family].map((variant) => ({variant, family}))),
      (each) => each.variant));
  const uses = Array(paletteSize).fill(0);
  for (const variant of [...familiesOf.keys()].sort()) {
    const rivals = familiesOf.get(variant)?.flatMap((each) => [...each.family]);
    const taken = new Set(rivals?.map((rival) => variantColours.get(rival)));
    const free = [...uses.keys()].filter((index) => !taken.has(index));
    let index = free.sort((a, b) => uses[a] - uses[b])[0] ?? paletteSize;
    while (taken.has(index)) ++index;
    if (index < paletteSize) ++uses[index];
    variantColours.set(variant, index);
  }
}

/** @param {Case} each */
function colourOf(each) {
  return colourAt(variantColours.get(each.variant) ?? 0);
}
