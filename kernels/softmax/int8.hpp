// The softmax of one row of a DPU's output, and Vitis AI's choice among the ways to compute it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace kerngauge::softmax {

/// A logit is its value over 2^fix_point.
using Int8Function = void(std::span<const std::int8_t> logits, int fix_point, float* probabilities);

/// The scalar loop, with the maximum subtracted and the sum in double.
Int8Function plain;
/// In the `cpu` module.
Int8Function simd;
/// That Vitis AI gives to Neon.
inline constexpr std::size_t most_simd_classes = 32;

/// The DPU's softmax unit.
struct Unit {
  std::function<bool(std::size_t classes, int fix_point)> takes;
  std::function<Int8Function> run;
};

inline constexpr const char* forcing_variable = "XLNX_ENABLE_C_SOFTMAX";

enum class Way : std::uint8_t { simd, hardware, c };
const char* way_name(Way way);

/// SIMD for the sizes that the Vitis AI Library gives to Neon, then the unit if there is one, then
/// C. XLNX_ENABLE_C_SOFTMAX forces C.
Way automatic_way(std::size_t classes, int fix_point, const Unit* unit);

/// The largest relative error of the probabilities, against a sum in long double.
double largest_error(std::span<const std::int8_t> logits, int fix_point,
                     const float* probabilities);
inline constexpr double tolerance = 1e-5;

}  // namespace kerngauge::softmax
