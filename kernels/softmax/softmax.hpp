// For each row of logits x, y = exp(x - max x) / the sum of those. As in PyTorch, -inf gives 0, and
// a row that is all -inf, or holds +inf or NaN, is all NaN.
#pragma once

#include <cmath>

#include "devices/variant.hpp"
#include "kernels/arrays/stack.hpp"
#include "kernels/softmax/numbers.hpp"

namespace kerngauge::softmax {

using I8 = std::int8_t;

template <class T>
using Probability = std::conditional_t<std::is_same_v<T, I8>, float, T>;

/// It leaves room in an int for a position in a row.
inline constexpr std::size_t most_classes = std::size_t{1} << 30U;

template <class T>
struct Softmax {
  using Input = arrays::Array<T>;
  using Output = Probability<T>;

  std::size_t rows = 0, classes = 0;
  int fix_point = 0;           ///< An int8 logit is its value over 2^fix_point.
  std::filesystem::path file;  ///< With none, the logits are seeded.

  [[nodiscard]] std::size_t outputs() const { return rows * classes; }
  [[nodiscard]] float scale() const { return std::ldexp(1.0F, -fix_point); }
};

/// Registers `Variant::prepare<T>` for each data type.
template <class Variant>
bool add_for_every_type(const char* name) {
  return add_variant(name, Variant::template prepare<float>, Variant::template prepare<Half>,
                     Variant::template prepare<BFloat16>, Variant::template prepare<I8>);
}

}  // namespace kerngauge::softmax
