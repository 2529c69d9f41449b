// The values of an ONNX graph, and the few ways to rearrange them from which its ops are made.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kerngauge::models::onnx {

using Dims = std::vector<std::int64_t>;
using Floats = std::vector<float>;

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::int64_t most_values = 1 << 12;
#else
inline constexpr std::int64_t most_values = 1 << 28;
#endif
inline constexpr std::size_t highest_rank = 8;
/// Up to here, a float holds every whole number.
inline constexpr std::int64_t largest_exact = 1 << 24;

/// Values of every type are held as floats. The type decides how they are rounded and saturated.
enum class Type : std::uint8_t { real, whole, boolean, int8, uint8, int16, uint16 };

struct Tensor {
  Dims dims;
  Type type = Type::real;
  /// In row-major order. Null for a tensor that depends on the input, while only shapes are known.
  std::shared_ptr<const Floats> values;

  [[nodiscard]] bool known() const { return values != nullptr; }
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::int64_t rank() const { return std::ssize(dims); }
  /// The place of an axis, which counts from the end if it is negative.
  [[nodiscard]] std::size_t axis(std::int64_t given) const;
  /// These three throw UsageError unless the values are known.
  [[nodiscard]] const Floats& floats() const;
  [[nodiscard]] Dims wholes() const;
  [[nodiscard]] float scalar() const;
};

/// The product. Throws UsageError for a negative size, or beyond the limits above.
std::int64_t count_of(const Dims& dims);
/// "1x3x224x224"
std::string dims_text(const Dims& dims);
/// 0, 1, 2 and so on.
Dims counting(std::int64_t count, std::int64_t first = 0, std::int64_t step = 1);

Tensor tensor_of(Dims dims, Floats values, Type type = Type::real);
Tensor scalar_of(float value);
Tensor list_of(const Dims& numbers);
/// It calls `fill` on zeros only if the values can be `known`.
Tensor computed(Dims dims, Type type, bool known, const std::function<void(float*)>& fill);

Tensor reshaped(const Tensor& tensor, Dims dims);
/// Axis i of the result is axis `order[i]` of the tensor.
Tensor transposed(const Tensor& tensor, const Dims& order);
Dims permuted(const Dims& dims, const Dims& order);
Dims inverse_of(const Dims& order);
/// The slices at those places along an axis. A negative place gives a slice of `filler`.
Tensor taken(const Tensor& tensor, std::size_t axis, const Dims& places, float filler = 0);

/// The shape that both have once their axes of length 1 are repeated, as in NumPy.
Dims broadcast_dims(const Dims& one, const Dims& other);
Tensor expanded(const Tensor& tensor, const Dims& dims);

template <class Function>
Tensor mapped(const Tensor& tensor, Function function) {
  return computed(tensor.dims, tensor.type, tensor.known(), [&](float* out) {
    for (const float value : *tensor.values) *out++ = function(value);
  });
}

using Pairwise = float (*)(float, float);
/// It broadcasts, and has the first one's type.
Tensor zipped(const Tensor& one, const Tensor& other, Pairwise function);
Tensor operator+(const Tensor& one, const Tensor& other);
Tensor operator-(const Tensor& one, const Tensor& other);
Tensor operator*(const Tensor& one, const Tensor& other);
Tensor operator/(const Tensor& one, const Tensor& other);

/// Folds those axes, and leaves them with length 1.
Tensor reduced(const Tensor& tensor, const Dims& axes, double start,
               double (*function)(double, double));
Tensor sum_over(const Tensor& tensor, const Dims& axes);
Tensor mean_over(const Tensor& tensor, const Dims& axes);
Tensor largest_over(const Tensor& tensor, const Dims& axes);

}  // namespace kerngauge::models::onnx
