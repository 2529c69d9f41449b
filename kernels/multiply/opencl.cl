// 16 bytes of each operand for a work-item. The host defines FUSED, and BITS: 8, 16, or 32 for
// floats.

#if BITS == 8
typedef uint16 Values;
#define UNPACK(words) convert_uint16(as_uchar16(words))
#define PACK(values) as_uint4(convert_uchar16(values))
#define SATURATE(values) min(values, (Values)0xFF)
#elif BITS == 16
typedef uint8 Values;
#define UNPACK(words) convert_uint8(as_ushort8(words))
#define PACK(values) as_uint4(convert_ushort8(values))
#define SATURATE(values) min(values, (Values)0xFFFF)
#else
typedef float4 Values;
#define UNPACK(words) as_float4(words)
#define PACK(values) as_uint4(values)
#define SATURATE(values) (values)
#endif

// As cuda.cu explains. OpenCL C has no way to say it.
uint4 load_passing(global const uint4* from) {
#ifdef NVIDIA
  uint x, y, z, w;
  __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
          : "l"(from));
  return (uint4)(x, y, z, w);
#else
  return *from;
#endif
}

void store_passing(uint4 words, global uint4* to) {
#ifdef NVIDIA
  __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
                   :
                   : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
#else
  *to = words;
#endif
}

kernel void multiply(global const uint4* restrict first, global const uint4* restrict factor,
                     global uint4* restrict product, ulong packs, uint repeats) {
  const size_t at = get_global_id(0);
  if (at >= packs) return;
  Values values = UNPACK(load_passing(first + at));
  const Values factors = UNPACK(factor[at]);
  for (uint repeat = 0; repeat < (FUSED ? repeats : 1); ++repeat)
    values = SATURATE(values * factors);
  store_passing(PACK(values), product + at);
}
