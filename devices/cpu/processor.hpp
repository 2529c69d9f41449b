// What the processor is, from hwloc.
#pragma once

#include "devices/device.hpp"

namespace kerngauge::cpu {

struct Processor {
  std::string model;
  int cores = 0;
  std::string layout;  ///< "2 cores, L1d 32 KiB, L2 1024 KiB, L3 32768 KiB"
  std::vector<Cache> caches;
  std::size_t cache_of_one_core = 0;  ///< Bytes in all the levels that one core can fill.
  std::size_t cache_of_all_cores = 0;
  bool has_f16 = false;  ///< Whether it has half-precision arithmetic that this build can use.
};

const Processor& processor();

/// Whether a kernel that touches so many bytes finds few of them in the caches the next time. It
/// then gains by storing past the caches, which saves reading each line that it overwrites.
inline bool outgrows_caches(std::size_t bytes) { return bytes > processor().cache_of_all_cores; }

}  // namespace kerngauge::cpu

// Compilers that know AVX512-FP16.
#if defined(__x86_64__) && (__clang_major__ >= 15 || (!defined(__clang__) && __GNUC__ >= 12))
#define KERNGAUGE_CPU_F16
#endif
