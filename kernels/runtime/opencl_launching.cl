kernel void count_up(global uint* count) { ++*count; }

// A link counts only if the one before it has.
kernel void chain_link(global uint* count, uint index) {
  if (index == 0 || *count == index) *count = index + 1;
}

kernel void dawdle(global uint* count, uint turns) {
  uint value = 1;
  for (uint turn = 0; turn < turns; ++turn) value = value * value + turn;
  count[1] = value;
}
