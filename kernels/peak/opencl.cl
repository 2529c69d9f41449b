// `peak` in OpenCL C 1.2; peak.hpp defines the answers. The host defines the constants, WIDTH
// (words for each work-item), NUMBER (the type of the chains) and TOTAL (a type for their sum).
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR(name) JOIN(name, WIDTH)
#define CONVERT(type) JOIN(convert_, VECTOR(type))
typedef VECTOR(uint) words;
typedef VECTOR(int) integers;
typedef VECTOR(NUMBER) numbers;

words own_slots(void) {
  uint slots[WIDTH];
  for (uint k = 0; k < WIDTH; ++k) slots[k] = ((uint)get_global_id(0) * WIDTH + k) % PERIOD;
  return VECTOR(vload)(0, slots);
}

kernel void multiply_add(global words* out, uint multiplier, uint increment) {
  const numbers a = (NUMBER)multiplier, b = (NUMBER)increment;
  const numbers slots = CONVERT(NUMBER)(own_slots());
  numbers x[CHAINS];
#pragma unroll
  for (uint chain = 0; chain < CHAINS; ++chain) x[chain] = slots + (NUMBER)chain;
#pragma unroll 10
  for (uint step = 0; step < STEPS; ++step) {
#pragma unroll
    for (uint chain = 0; chain < CHAINS; ++chain) x[chain] = x[chain] * a + b;
  }
  VECTOR(TOTAL) total = 0;
#pragma unroll
  for (uint chain = 0; chain < CHAINS; ++chain) total += CONVERT(TOTAL)(x[chain]);
  out[get_global_id(0)] = CONVERT(uint)(total);
}

// OpenCL C 1.2 has no dot product of bytes, so each product is a multiply-add of its own.
kernel void dot_products(global words* out, uint activation_stride, uint weight_stride) {
  const words first_weights = (own_slots() * CHAINS + 1) * weight_stride;
  integers sums[CHAINS];
#pragma unroll
  for (uint chain = 0; chain < CHAINS; ++chain) sums[chain] = 0;
  for (uint shift = 0; shift < 32; shift += 8) {
    integers weights[CHAINS];
#pragma unroll
    for (uint chain = 0; chain < CHAINS; ++chain) {
      weights[chain] =
          VECTOR(as_int)((first_weights + chain * weight_stride) << (24 - shift)) >> 24;
    }
#pragma unroll 4
    for (uint step = 1; step <= STEPS; ++step) {
      const int activation = (step * activation_stride >> shift) & 0xFF;
#pragma unroll
      for (uint chain = 0; chain < CHAINS; ++chain) sums[chain] += activation * weights[chain];
    }
  }
  integers total = 0;
#pragma unroll
  for (uint chain = 0; chain < CHAINS; ++chain) total += sums[chain];
  out[get_global_id(0)] = VECTOR(as_uint)(total);
}

kernel void store_pattern(global uint* out, uint weight_stride) {
  out[get_global_id(0)] = ((uint)get_global_id(0) % PERIOD + 1) * weight_stride;
}

kernel void copy(global const uint4* from, global uint4* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void store_summands(global uint* one, global uint* other, uint weight_stride) {
  const uint index = get_global_id(0);
  other[index] = index;
  one[index] = (index % PERIOD + 1) * weight_stride - index;
}

// The second dimension repeats it.
kernel void add_arrays(global const uint4* one, global const uint4* other, global uint4* sums) {
  sums[get_global_id(0)] = one[get_global_id(0)] + other[get_global_id(0)];
}
