// What `tuned` compiles and launches on a GPU. CUDA and OpenCL run the same plan.
#pragma once

#include <array>

#include "kernels/mean3d/gpu_tiling.hpp"
#include "kernels/mean3d/placement.hpp"

namespace kerngauge::mean3d {

/// The kernels' arguments. `pitch`, `rows` and `start` are the input's Placement.
struct Layout {
  int width, height, depth, pitch, rows, start, output_pitch;
};
struct Range {
  int front, back, top, bottom;  ///< Its slices and its rows, the ends left out.
  int piece;
};

/// The indices of a plan's buffers. Its two volumes of sums come last.
inline constexpr std::size_t input_buffer = 0, output_buffer = 1, first_scratch_buffer = 2;

/// A kernel named `march`, in the dialect of kernels/gpu/dialect.cl.
struct Pass {
  std::string label, source;
  Tiling tiling;
  std::size_t from = input_buffer, to = output_buffer;
};

struct Launch {
  std::size_t pass, blocks;
  Range range;
};

struct Plan {
  std::string strategy;
  Placements placements;
  Layout layout;
  std::vector<Pass> passes;
  std::vector<Launch> launches;
  std::array<std::size_t, 2> scratch_bytes{};
  std::vector<std::uint32_t> table{0};
  bool needs_doubles = false;

  /// Of each buffer.
  [[nodiscard]] std::array<std::size_t, 4> bytes(const Task& task) const;
};

/// As OpenCL C spells it. An integer is unsigned.
const char* type_name(bool is_float, std::size_t bytes);

/// Nothing for an ellipsoid that the kernel does not take.
std::optional<Plan> plan_for(Task task, const Gpu& gpu);

}  // namespace kerngauge::mean3d
