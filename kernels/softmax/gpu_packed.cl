// Rows of COUNT classes, of which one vector holds several.

SHAPED KERNEL(256, 1) packed_rows(ARRAYS) {
  const ulong at = ((ulong)BLOCK * THREADS + THREAD) * LENGTH;
  if (at >= rows * COUNT) return;
  float values[LENGTH];
  widen(*(GLOBAL const Logits*)(logits + at), values);
  UNROLL for (int start = 0; start < LENGTH; start += COUNT) {
    float* const row = values + start;
    float largest = row[0], sum = -0.0f;
    UNROLL for (int i = 1; i < COUNT; ++i) largest = fmax(largest, row[i]);
    UNROLL for (int i = 0; i < COUNT; ++i) sum += row[i] = weight_of(row[i], largest, to_base_two);
    const float factor = reciprocal(sum);
    UNROLL for (int i = 0; i < COUNT; ++i) row[i] *= factor;
  }
  store_vector(rounded_vector(values, 1), probabilities + at);
}
