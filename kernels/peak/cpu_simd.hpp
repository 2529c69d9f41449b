// The processor's inner loops for `peak`.
#pragma once

#include "kernels/peak/peak.hpp"

namespace kerngauge::peak {

/// Every vector length divides it.
inline constexpr std::size_t words_per_task = 64;

/// Computes the `words_per_task` words from `first` on.
using ArithmeticTask = void (*)(Word* words, std::size_t first);

/// For any arithmetic but f16, in the instruction set that Highway chooses.
ArithmeticTask arithmetic_task(What what);
/// Only for a processor that `has_f16`.
void f16_task(Word* words, std::size_t first);

/// Stores past the caches. The arrays are aligned, and `words_per_task` divides the count.
void stream_copy(const Word* from, Word* to, std::size_t count);

/// The same holds for these arrays. It stores past the caches unless it repeats.
void add_arrays(const Word* one, const Word* other, Word* sums, std::size_t count,
                std::size_t repeats);

/// Hides a constant from the optimiser.
template <class T>
T at_run_time(T value) {
  const volatile T hidden = value;
  return hidden;
}

}  // namespace kerngauge::peak
