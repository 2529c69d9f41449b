// A layer, made ready to run: its weights are laid out for the instruction set in use.
#pragma once

#include <optional>

#include "kernels/dpu/runner/simd.hpp"

namespace kerngauge::dpu {

struct Operands {
  std::vector<const Byte*> inputs;
  Byte* output;
  Byte* scratch;
};

/// It holds no state, so any number of threads may run it at once.
struct Step {
  std::function<void(const Operands&)> run;
  std::size_t scratch_bytes = 0;
  double effort = 1;  ///< As in `Simd`.
};

/// Convolutions and pools.
Step window_step(const models::Network& network, const models::Layer& layer, const Simd& any,
                 bool input_is_non_negative);
/// A faster way for most depthwise convolutions.
std::optional<Step> stacked_step(const models::Network& network, const models::Layer& layer,
                                 const Simd& simd);
/// A faster way for most 3x3 convolutions, where there is no VNNI.
std::optional<Step> winograd_step(const models::Network& network, const models::Layer& layer,
                                  const Simd& simd);
/// Every other layer that computes or moves values.
Step pointwise_step(const models::Network& network, const models::Layer& layer, const Simd& simd);

/// The same rounding, to bytes that hold each value plus `stored_zero`.
Finish for_stored_bytes(Finish finish);

/// Less than this is not worth another thread's waking.
inline constexpr std::size_t bytes_for_a_thread = std::size_t{1} << 15U;
inline constexpr std::size_t products_for_a_thread = std::size_t{1} << 19U;

/// Divides the indices below `count` among the threads of the caller's oneTBB arena, in stretches
/// of at least `grain`.
void in_parallel(std::size_t count, std::size_t grain,
                 const std::function<void(std::size_t first, std::size_t end)>& body);

/// Moves stored bytes to another fix point.
class Rescaling {
 public:
  Rescaling(int from, int to);
  explicit Rescaling(const std::function<std::int8_t(std::int8_t)>& function);
  /// The two may be the same place.
  void copy(const Byte* from, std::size_t count, Byte* to) const;

 private:
  std::array<Byte, 256> table_{};
  const Simd* simd_ = &simd();
  bool changes_ = false;
};

}  // namespace kerngauge::dpu
