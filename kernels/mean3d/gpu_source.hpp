// The source of a kernel of `tuned`: the text of the .cl files, after what the host defines.
#pragma once

#include <fmt/format.h>

#include "kernels/mean3d/gpu_plan.hpp"

namespace kerngauge::mean3d {

/// Of the types that a pass has.
struct Bytes {
  int input, sum, total, output;
};

/// What a sum of so many voxels takes.
int sum_bytes(const Task& task, double voxels);

class Source {
 public:
  /// With what every kernel needs.
  Source(const Task& task, const Plan& plan, const Tiling& tiling, Bytes bytes, const Gpu& gpu);

  Source& define(std::string_view name, const auto& value) {
    defines_ += fmt::format("#define {} {}\n", name, value);
    return *this;
  }
  Source& define(std::string_view name, bool value) {
    return define(name, static_cast<int>(value));
  }

  /// For a thread that marches with that radius, over terms that each sum so many voxels.
  Source& define_marching(int radius, double voxels);
  Source& define_shared_rows(int halo, int in_quad);

  [[nodiscard]] std::string of_box();
  [[nodiscard]] std::string of_lines();
  /// It turns the table's counts into what the kernel divides by.
  [[nodiscard]] std::string of_ellipsoid(std::vector<std::uint32_t>& table);

 private:
  void define_type(std::string_view name, int bytes);
  void define_box_mean();
  void define_rebasing();

  const Task& task_;
  Tiling tiling_;
  std::string defines_;
};

}  // namespace kerngauge::mean3d
