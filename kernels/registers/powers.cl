// It has no launch bounds, which would take the choice of registers from the compiler.
#if defined(__CUDACC_RTC__)
extern "C" __global__
#elif defined(__CUDACC__)
__global__
#else
kernel
#endif
    void powers(GLOBAL const uint* RESTRICT entries, GLOBAL uint* RESTRICT digests, uint count) {
  const uint index = ITEM;
  if (index >= count) return;
  uint matrix[ORDER * ORDER], now[ORDER] = {1};
  UNROLL for (int i = 0; i < ORDER * ORDER; ++i) matrix[i] = entries[i * PERIOD + index % PERIOD];
  UNROLL_PRODUCTS for (uint product = 0; product < PRODUCTS; ++product) {
    uint next[ORDER] = {product};
    UNROLL for (int i = 0; i < ORDER * ORDER; ++i) next[i / ORDER] += matrix[i] * now[i % ORDER];
    UNROLL for (int i = 0; i < ORDER; ++i) now[i] = next[i];
  }
  uint digest = 0;
  UNROLL for (int i = 0; i < ORDER; ++i) digest = 3 * digest + now[i];
  digests[index] = digest + (index ^ SALT);
}
